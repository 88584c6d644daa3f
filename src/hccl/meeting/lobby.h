// Listens for ranks. Whoever lacks the token, or on a local socket is another user, is turned away, and
// cannot hold up the others.
#pragma once

#include <list>
#include <vector>

#include "hccl/meeting/protocol.h"
#include "hccl/meeting/socket.h"

namespace foothill::hccl {

struct Guest {
  Socket socket;
  Application application{};
};

class Lobby {
 public:
  explicit Lobby(const Address& address)
      : listener_(Socket::Listen(address)), address_(listener_.OwnAddress()) {}

  const Address& address() const { return address_; }

  // The next one, whose rank and count are in range. There is none at the deadline, or once one of `watched`
  // has input or has closed.
  std::optional<Guest> Next(const Token& token, Clock::time_point deadline,
                            std::span<const int> watched = {});

 private:
  struct Caller {
    Guest guest;
    size_t received = 0;
  };

  Socket listener_;
  Address address_;
  std::list<Caller> callers_;  // whose applications are not whole yet
};

}  // namespace foothill::hccl
