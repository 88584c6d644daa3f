#include "hccl/meeting/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

#include "base/util/error.h"
#include "hccl/hccl_types.h"

namespace foothill::hccl {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
// A machine that has not answered for so many seconds is taken for dead.
constexpr int kLongestSilence = 10;

std::vector<int> AwaitEvents(std::span<const int> descriptors, int16_t events, Clock::time_point deadline) {
  std::vector<pollfd> polled;
  for (const int descriptor : descriptors) polled.push_back({descriptor, events, 0});
  std::vector<int> ready;
  for (int64_t left = 1; left > 0 && ready.empty();) {
    left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    poll(polled.data(), polled.size(), static_cast<int>(std::clamp<int64_t>(left, 0, INT32_MAX)));
    for (const pollfd& each : polled) {
      if (each.revents != 0) ready.push_back(each.fd);
    }
  }
  return ready;
}

bool AwaitEvents(int descriptor, int16_t events, Clock::time_point deadline) {
  return !AwaitEvents({&descriptor, 1}, events, deadline).empty();
}

// For sendmsg and recvmsg, with room for one descriptor.
struct Envelope {
  Envelope(const std::byte* bytes, size_t size, bool has_descriptor)
      : data{const_cast<std::byte*>(bytes), size} {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = has_descriptor ? control : nullptr;
    header.msg_controllen = has_descriptor ? sizeof(control) : 0;
  }

  iovec data;
  msghdr header{};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))]{};
};

}  // namespace

std::vector<int> AwaitInput(std::span<const int> descriptors, Clock::time_point deadline) {
  return AwaitEvents(descriptors, POLLIN, deadline);
}

Socket Socket::Listen(const Address& address) {
  Descriptor listener(socket(address.storage.ss_family, SOCK_STREAM | kSocketFlags, 0), "open a socket");
  if (bind(listener.number(), address.data(), address.size) != 0 ||
      listen(listener.number(), SOMAXCONN) != 0) {
    const std::string cause = SystemErrorText();
    Fail(HCCL_E_TCP_CONNECT, "cannot listen on {}: {}", address, cause);
  }
  return Socket(std::move(listener));
}

Socket Socket::Connect(const Address& address, Clock::time_point deadline) {
  Socket made(Descriptor(socket(address.storage.ss_family, SOCK_STREAM | kSocketFlags, 0), "open a socket"));
  int cause = connect(made.number(), address.data(), address.size) == 0 ? 0 : errno;
  if (cause == EINPROGRESS) {
    socklen_t size = sizeof(cause);
    cause = ETIMEDOUT;
    if (AwaitEvents(made.number(), POLLOUT, deadline))
      getsockopt(made.number(), SOL_SOCKET, SO_ERROR, &cause, &size);
  }
  if (cause != 0) made = {};
  errno = cause;
  return made;
}

Socket Socket::Accept() const {
  const int accepted = accept4(number(), nullptr, nullptr, kSocketFlags);
  if (accepted < 0 && (errno == EAGAIN || errno == ECONNABORTED)) return {};
  return Socket(Descriptor(accepted, "accept a connection"));
}

Address Socket::OwnAddress() const {
  Address address;
  socklen_t size = sizeof(address.storage);
  getsockname(number(), reinterpret_cast<sockaddr*>(&address.storage), &size);
  address.size = size;
  return address;
}

bool Socket::IsOfSameUser() const {
  ucred peer = {};
  socklen_t size = sizeof(peer);
  return getsockopt(number(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

void Socket::WatchOverMachine() const {
  const auto set = [&](int level, int option, int value) {
    setsockopt(number(), level, option, &value, sizeof(value));
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 1);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 1);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 1000 * kLongestSilence);
}

bool Socket::Send(std::span<const std::byte> bytes, Clock::time_point deadline,
                  const Descriptor* along) const {
  while (!bytes.empty()) {
    Envelope envelope(bytes.data(), bytes.size(), along != nullptr);
    if (cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
      const int passed = along->number();
      rights->cmsg_len = CMSG_LEN(sizeof(passed));
      rights->cmsg_level = SOL_SOCKET;
      rights->cmsg_type = SCM_RIGHTS;
      std::memcpy(CMSG_DATA(rights), &passed, sizeof(passed));
    }
    if (const ssize_t sent = sendmsg(number(), &envelope.header, MSG_NOSIGNAL); sent >= 0) {
      bytes = bytes.subspan(sent);
      along = nullptr;
    } else if (errno != EAGAIN || !AwaitEvents(number(), POLLOUT, deadline)) {
      return false;
    }
  }
  return true;
}

bool Socket::Receive(std::span<std::byte> bytes, Clock::time_point deadline, Descriptor* along) const {
  while (!bytes.empty()) {
    const std::optional<size_t> count = ReceiveSome(bytes, along);
    if (!count || (*count == 0 && !AwaitEvents(number(), POLLIN, deadline))) return false;
    bytes = bytes.subspan(*count);
  }
  return true;
}

std::optional<size_t> Socket::ReceiveSome(std::span<std::byte> bytes, Descriptor* along) const {
  Envelope envelope(bytes.data(), bytes.size(), along != nullptr);
  const ssize_t count = recvmsg(number(), &envelope.header, MSG_CMSG_CLOEXEC);
  if (count < 0 && errno == EAGAIN) return 0;
  if (count <= 0) return std::nullopt;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
    int passed = -1;
    std::memcpy(&passed, CMSG_DATA(rights), sizeof(passed));
    *along = Descriptor(passed, "receive a descriptor");
  }
  return count;
}

}  // namespace foothill::hccl
