#include "hccl/meeting/join.h"

#include <cerrno>

#include "hccl/meeting/lobby.h"
#include "hccl/network/module.h"
#include "hccl/network/network_transport.h"
#include "hccl/process_name.h"
#include "hccl/result.h"
#include "hccl/shared/shared_transport.h"

namespace foothill::hccl {
namespace {

// The host keeps the time, since it can name those who are missing. This is for a host that has stopped.
constexpr auto kHostsMargin = std::chrono::seconds(10);
constexpr const char* kNameAnAddress = "set HCCL_IF_IP or HCCL_SOCKET_IFNAME on every machine";

void CheckReachable(const Invitation& invitation, const Place& own) {
  if (!invitation.address.IsLocal() || invitation.place.text() == own.text()) return;
  const std::string missing = invitation.missing_module.text();
  Fail(HCCL_E_NOT_SUPPORT,
       "rootInfo comes from {}, on another machine or in another network namespace, and {}",
       invitation.host.text(),
       missing.empty() ? Format("is for that one alone. For a job that spans machines, {}", kNameAnAddress)
                       : "there " + missing);
}

[[noreturn]] void FailAsStale(const Invitation& invitation) {
  Fail(HCCL_E_PARA,
       "rootInfo is stale or from another job: {} does not answer for it at {}. All its ranks have joined "
       "already, "
       "or it has expired, or that process has ended",
       invitation.host.text(), invitation.address);
}

Socket ConnectToHost(const Invitation& invitation, Clock::time_point deadline) {
  Socket host = Socket::Connect(invitation.address, deadline);
  if (!host.IsOpen() && errno == ECONNREFUSED) FailAsStale(invitation);
  if (!host.IsOpen()) {
    const std::string cause = SystemErrorText();
    Fail(HCCL_E_TCP_CONNECT, "cannot reach {} at {}: {}", invitation.host.text(), invitation.address, cause);
  }
  if (invitation.address.IsLocal() && !host.IsOfSameUser())
    Fail(HCCL_E_PARA, "rootInfo comes from {}, which is another user's", invitation.host.text());
  return host;
}

Lobby OpenOwnLobby(const CollectiveSettings& settings) {
  const std::optional<Address> named = Address::NamedIn(settings);
  if (!named)
    Fail(HCCL_E_NOT_SUPPORT, "the job uses the network, but this rank names no address; {}", kNameAnAddress);
  if (!GlooModule::Get().problem.empty()) Fail(HCCL_E_NOT_SUPPORT, "{}", GlooModule::Get().problem);
  return Lobby(*named);
}

std::optional<int> FindTwin(std::span<const Attendee> attendees, int rank) {
  for (int other = 0; other < std::ssize(attendees); ++other) {
    if (other != rank && attendees[other].place.text() == attendees[rank].place.text() &&
        attendees[other].device.text() == attendees[rank].device.text())
      return other;
  }
  return std::nullopt;
}

}  // namespace

Joined JoinMeeting(const Invitation& invitation, int rank, int rank_count, int device,
                   const CollectiveSettings& settings) {
  Application application = {invitation.token, rank, rank_count, settings.connect_timeout.count(), {},
                             HCCL_SUCCESS,     {}};
  Attendee& self = application.attendee;
  self.place = OwnPlace();
  CheckReachable(invitation, self.place);
  self.process = ProcessName();
  self.device = device < std::ssize(settings.visible_devices) ? ToText(Trim(settings.visible_devices[device]))
                                                              : ToText(device);
  std::optional<Lobby> lobby;
  try {
    if (!invitation.address.IsLocal()) self.address = lobby.emplace(OpenOwnLobby(settings)).address();
  } catch (const Error& error) {
    application.code = ResultOf(error.code());
    application.cause = error.what();
  }

  const Socket host = ConnectToHost(invitation, After(settings.connect_timeout));
  const Clock::time_point deadline = After(settings.connect_timeout + kHostsMargin);
  const auto answer = std::make_unique<Answer>();
  Descriptor segment;
  if (!host.Send(BytesOf(application), deadline) ||
      !host.Receive(WritableBytesOf(*answer), deadline, &segment)) {
    if (Clock::now() < deadline) FailAsStale(invitation);
    Fail(HCCL_E_TIMEOUT, "{}, which made rootInfo, did not answer within the HCCL_CONNECT_TIMEOUT of {} s",
         invitation.host.text(), application.timeout);
  }
  if (answer->code != HCCL_SUCCESS) Fail(answer->code, "{}", answer->cause.text());

  const auto attendees = std::span(answer->attendees).first(rank_count);
  if (!lobby && !segment.IsOpen())
    Fail(HCCL_E_SYSCALL, "cannot receive the shared memory: too many files are open");
  return {lobby ? OpenNetworkTransport(*lobby, application, attendees)
                : OpenSharedTransport(std::move(segment), rank, rank_count),
          FindTwin(attendees, rank)};
}

}  // namespace foothill::hccl
