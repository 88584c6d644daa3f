#include "hccl/network/mesh.h"

#include "base/system/process.h"
#include "base/util/error.h"
#include "base/util/integer.h"

namespace foothill::hccl {
namespace {

constexpr size_t kMaxNoticeSize = 64 * kKiB;

struct NoticeHeader {
  FixedText<56> key;
  uint64_t size;
};

// A notice is short, so only a rank that has stopped takes this long over one.
Clock::time_point NoticeDeadline() { return After(std::chrono::hours(1)); }

}  // namespace

std::shared_ptr<Mesh> Mesh::Connect(Lobby& lobby, const Application& own,
                                    std::span<const Attendee> attendees) {
  const Clock::time_point deadline = After(CollectiveSettings::Seconds(own.timeout));
  std::shared_ptr<Mesh> mesh(new Mesh(own.rank, own.rank_count));
  for (int other = 0; other < own.rank; ++other) {
    const Attendee& attendee = attendees[other];
    Socket& socket = mesh->links_[other].socket = Socket::Connect(attendee.address, deadline);
    if (!socket.IsOpen() || !socket.Send(BytesOf(own), deadline)) {
      const std::string cause = SystemErrorText();
      Fail(HCCL_E_TCP_CONNECT, "cannot reach {} at {}: {}", RankText(other, attendee.process.text()),
           attendee.address, cause);
    }
  }
  for (RankSet missing = FirstRanks(own.rank_count) & ~FirstRanks(own.rank + 1); missing.any();) {
    std::optional<Guest> guest = lobby.Next(own.token, deadline);
    if (!guest) {
      Fail(HCCL_E_TIMEOUT, "{} did not reach this rank at {} within the HCCL_CONNECT_TIMEOUT of {} s",
           RanksText(missing), lobby.address(), own.timeout);
    }
    if (const int other = guest->application.rank; missing[other]) {
      mesh->links_[other].socket = std::move(guest->socket);
      missing.reset(other);
    }
  }
  for (const Link& link : mesh->links_) {
    if (link.socket.IsOpen()) link.socket.WatchOverMachine();
  }
  StartThread("foothill-mesh", [mesh] { mesh->Listen(); });
  return mesh;
}

void Mesh::Close() const {
  for (const Link& link : links_) {
    if (link.socket.IsOpen()) shutdown(link.socket.number(), SHUT_RDWR);
  }
}

void Mesh::Post(const std::string& key, std::span<const std::byte> notice, std::optional<int> reader) {
  NoticeHeader header = {{}, notice.size()};
  header.key = key;
  std::vector<std::byte> message(BytesOf(header).begin(), BytesOf(header).end());
  message.insert(message.end(), notice.begin(), notice.end());
  for (int other = 0; other < std::ssize(links_); ++other) {
    Link& link = links_[other];
    const std::lock_guard lock(other == rank_ ? mutex_ : link.sending);
    if (other == rank_) {
      link.notices[key].assign(reinterpret_cast<const char*>(notice.data()), notice.size());
    } else if (other == reader.value_or(other)) {
      link.socket.Send(message, NoticeDeadline());  // the listener finds a connection that has ended
    }
  }
}

std::optional<std::string> Mesh::Find(int writer, const std::string& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = links_[writer].notices.find(key);
  return found != links_[writer].notices.end() ? std::optional(found->second) : std::nullopt;
}

bool Mesh::IsConnected(int rank) const {
  const std::lock_guard lock(mutex_);
  return links_[rank].is_connected;
}

void Mesh::Listen() {
  std::map<int, Link*> open;  // by descriptor
  for (Link& link : links_) {
    if (link.socket.IsOpen()) open[link.socket.number()] = &link;
  }
  while (!open.empty()) {
    std::vector<int> descriptors;
    descriptors.reserve(open.size());
    for (const auto& [descriptor, link] : open) descriptors.push_back(descriptor);
    for (const int descriptor : AwaitInput(descriptors, Clock::time_point::max())) {
      if (TakeNotice(*open[descriptor])) continue;
      const std::lock_guard lock(mutex_);
      open.extract(descriptor).mapped()->is_connected = false;
    }
    doorbell_.Ring();
  }
}

bool Mesh::TakeNotice(Link& link) {
  NoticeHeader header = {};
  if (!link.socket.Receive(WritableBytesOf(header), NoticeDeadline()) || header.size > kMaxNoticeSize)
    return false;
  std::string notice(header.size, '\0');
  if (!link.socket.Receive(std::as_writable_bytes(std::span(notice)), NoticeDeadline())) return false;
  const std::lock_guard lock(mutex_);
  link.notices[header.key.text()] = std::move(notice);
  return true;
}

}  // namespace foothill::hccl
