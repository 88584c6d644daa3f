// Stream sockets, of this machine alone or over TCP. Every wait has a deadline.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hccl/descriptor.h"
#include "hccl/doorbell.h"
#include "hccl/meeting/address.h"

namespace foothill::hccl {

// Waits until some of these have something to read or have closed, and returns those. None at the deadline.
std::vector<int> AwaitInput(std::span<const int> descriptors, Clock::time_point deadline);

class Socket {
 public:
  Socket() = default;
  static Socket Listen(const Address& address);
  // If that fails the result is not open, and errno has the cause.
  static Socket Connect(const Address& address, Clock::time_point deadline);
  // Not open if nobody is waiting.
  Socket Accept() const;

  bool IsOpen() const { return descriptor_.IsOpen(); }
  int number() const { return descriptor_.number(); }
  Address OwnAddress() const;
  // Of a local socket.
  bool IsOfSameUser() const;
  // Makes a TCP connection end within seconds once the other machine is silent. A stopped process is not.
  void WatchOverMachine() const;

  // False if the connection ends or the deadline comes. A local socket can carry a descriptor along.
  bool Send(std::span<const std::byte> bytes, Clock::time_point deadline,
            const Descriptor* along = nullptr) const;
  bool Receive(std::span<std::byte> bytes, Clock::time_point deadline, Descriptor* along = nullptr) const;
  // What has arrived, which may be nothing. No count means that the connection has ended.
  std::optional<size_t> ReceiveSome(std::span<std::byte> bytes, Descriptor* along = nullptr) const;

 private:
  explicit Socket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  Descriptor descriptor_;
};

}  // namespace foothill::hccl
