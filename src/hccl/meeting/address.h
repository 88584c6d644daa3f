#pragma once

#include <sys/socket.h>

#include <optional>
#include <string>

#include "base/settings.h"
#include "base/util/text.h"

namespace foothill::hccl {

struct Address {
  // The system chooses its name at Listen. It is no file, and no other machine can reach it.
  static Address Local();
  // What HCCL_IF_IP or else HCCL_SOCKET_IFNAME names, with no port; nothing if neither is set.
  static std::optional<Address> NamedIn(const CollectiveSettings& settings);

  bool IsLocal() const { return storage.ss_family == AF_UNIX; }
  const sockaddr* data() const { return reinterpret_cast<const sockaddr*>(&storage); }
  // Of one that is not local, without its port.
  std::string Host() const;

  sockaddr_storage storage{};
  uint64_t size = 0;
};

using foothill::ToText;
std::string ToText(const Address& address);

}  // namespace foothill::hccl
