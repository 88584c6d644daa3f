#include "hccl/meeting/host.h"

#include "base/system/process.h"
#include "hccl/meeting/lobby.h"
#include "hccl/network/module.h"
#include "hccl/result.h"
#include "hccl/shared/segment.h"

namespace foothill::hccl {
namespace {

using namespace std::chrono_literals;

// A short timeout is meant for the ranks' wait for each other, and not for the way of the root info to them.
constexpr CollectiveSettings::Seconds kShortestLife = 120s;
constexpr auto kLongestAnswer = 5s;

class Meeting {
 public:
  Meeting(const Address& address, Clock::duration life)
      : lobby_(address), invitation_(Invitation::New(lobby_.address())), life_(life) {}

  Invitation& invitation() { return invitation_; }

  void Hold() {
    try {
      if (Gather()) Conclude();
    } catch (...) {
      const Error error = CurrentError();
      answer_.code = ResultOf(error.code());
      answer_.cause = error.what();
      AnswerAll({});
      TellLatecomers();
    }
  }

 private:
  static std::string GuestText(const Guest& guest) {
    return RankText(guest.application.rank, guest.application.attendee.process.text());
  }

  // False if nobody has come.
  bool Gather() {
    Clock::time_point deadline = Clock::now() + life_;
    while (guests_.empty() || std::ssize(guests_) < guests_[0].application.rank_count) {
      std::vector<int> waiting;
      waiting.reserve(guests_.size());
      for (const Guest& guest : guests_) waiting.push_back(guest.socket.number());
      std::optional<Guest> guest = lobby_.Next(invitation_.token, deadline, waiting);
      if (!guest && guests_.empty()) return false;
      if (!guest) FailToGather();
      if (guests_.empty()) deadline = After(CollectiveSettings::Seconds(guest->application.timeout));
      guests_.push_back(std::move(*guest));
      CheckNewest();
    }
    return true;
  }

  void CheckNewest() const {
    const Guest& newest = guests_.back();
    const Application& application = newest.application;
    if (application.code != HCCL_SUCCESS)
      Fail(application.code, "{} cannot join: {}", GuestText(newest), application.cause.text());
    for (const Guest& other : std::span(guests_).first(guests_.size() - 1)) {
      if (other.application.rank_count != application.rank_count) {
        Fail(HCCL_E_PARA, "nRanks is {} on {}, but {} on {}", other.application.rank_count, GuestText(other),
             application.rank_count, GuestText(newest));
      }
      if (other.application.rank == application.rank) {
        Fail(HCCL_E_PARA, "rank {} is used twice, by {} and by {}", application.rank,
             other.application.attendee.process.text(), application.attendee.process.text());
      }
    }
  }

  [[noreturn]] void FailToGather() const {
    const Application& first = guests_[0].application;
    RankSet missing = FirstRanks(first.rank_count);
    for (const Guest& guest : guests_) {
      const int descriptor = guest.socket.number();
      if (!AwaitInput({&descriptor, 1}, {}).empty())
        Fail(HCCL_E_REMOTE, "{} has died before all ranks had joined", GuestText(guest));
      missing.reset(guest.application.rank);
    }
    Fail(HCCL_E_TIMEOUT, "{} of {} did not join within the HCCL_CONNECT_TIMEOUT of {} s", RanksText(missing),
         first.rank_count, first.timeout);
  }

  void Conclude() {
    for (const Guest& guest : guests_) answer_.attendees[guest.application.rank] = guest.application.attendee;
    AnswerAll(lobby_.address().IsLocal() ? Segment::Create(static_cast<int>(guests_.size()))
                                         : std::vector<Descriptor>());
  }

  // This process's own ranks come last, since it may end as soon as they have their answer.
  void AnswerAll(std::vector<Descriptor> segments) {
    std::partition(guests_.begin(), guests_.end(), [&](const Guest& guest) {
      return guest.application.attendee.process.text() != invitation_.host.text();
    });
    for (const Guest& guest : std::exchange(guests_, {})) {
      const Descriptor segment =
          segments.empty() ? Descriptor() : std::move(segments[guest.application.rank]);
      guest.socket.Send(BytesOf(answer_), Clock::now() + kLongestAnswer,
                        segment.IsOpen() ? &segment : nullptr);
    }
  }

  void TellLatecomers() try {
    const Clock::time_point deadline = Clock::now() + life_;
    while (const std::optional<Guest> guest = lobby_.Next(invitation_.token, deadline))
      guest->socket.Send(BytesOf(answer_), Clock::now() + kLongestAnswer);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): they will find the meeting over
  }

  Lobby lobby_;
  Invitation invitation_;
  const Clock::duration life_;
  std::vector<Guest> guests_;
  Answer answer_{};
};

}  // namespace

Invitation HostMeeting(const CollectiveSettings& settings) {
  const std::optional<Address> named = Address::NamedIn(settings);
  // Scripts name an address out of habit. Without the module, ranks on this machine can still meet.
  const std::string missing_module = named ? GlooModule::Get().problem : "";
  const auto meeting = std::make_shared<Meeting>(
      named && missing_module.empty() ? *named : Address::Local(),
      std::chrono::duration_cast<Clock::duration>(std::max(settings.connect_timeout, kShortestLife)));
  meeting->invitation().missing_module = missing_module;
  StartThread("foothill-meet", [meeting] { meeting->Hold(); });
  return meeting->invitation();
}

}  // namespace foothill::hccl
