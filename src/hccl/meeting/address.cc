#include "hccl/meeting/address.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "base/util/error.h"
#include "hccl/descriptor.h"
#include "hccl/hccl_types.h"

namespace foothill::hccl {
namespace {

Address AddressAt(const sockaddr& raw) {
  Address address = {.size = raw.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6)};
  std::memcpy(&address.storage, &raw, address.size);
  return address;
}

Address ParseAddress(const std::string& text) {
  addrinfo hints = {};
  hints.ai_flags = AI_NUMERICHOST;
  addrinfo* found = nullptr;
  if (getaddrinfo(text.c_str(), nullptr, &hints, &found) != 0)
    Fail(HCCL_E_PARA, "HCCL_IF_IP is \"{}\", but must be an IPv4 or IPv6 address", text.substr(0, 100));
  const Address address = AddressAt(*found->ai_addr);
  freeaddrinfo(found);
  if (address.Host() == "0.0.0.0" || address.Host() == "::")
    Fail(HCCL_E_PARA, "HCCL_IF_IP is {}, but must be an address at which the other machines reach this one",
         text);
  return address;
}

// The list has prefixes of names, or after "=" whole names. A "^" before that chooses the others.
bool IsChosen(std::string_view name, std::string_view list) {
  const bool is_negated = list.starts_with('^');
  list.remove_prefix(is_negated ? 1 : 0);
  const bool is_exact = list.starts_with('=');
  list.remove_prefix(is_exact ? 1 : 0);
  return is_negated != std::ranges::any_of(Split(std::string(list), ','), [&](const std::string& each) {
           return is_exact ? name == Trim(each) : name.starts_with(Trim(each));
         });
}

// Loopback comes last, and IPv4 before IPv6.
Address AddressOfInterface(const std::string& list) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0)
    Fail(HCCL_E_SYSCALL, "cannot list the network interfaces: {}", SystemErrorText());
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  std::vector<const ifaddrs*> chosen;
  std::vector<std::string> names;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    const int family = each->ifa_addr != nullptr ? each->ifa_addr->sa_family : AF_UNSPEC;
    if ((family != AF_INET && family != AF_INET6) || (each->ifa_flags & IFF_UP) == 0) continue;
    if (std::ranges::count(names, each->ifa_name) == 0) names.emplace_back(each->ifa_name);
    if (IsChosen(each->ifa_name, list)) chosen.push_back(each);
  }
  if (chosen.empty()) {
    Fail(HCCL_E_PARA,
         "HCCL_SOCKET_IFNAME is \"{}\", which chooses none of the interfaces that have an address: {}",
         list.substr(0, 100), Join(names));
  }
  return AddressAt(*std::ranges::min(chosen, {}, [](const ifaddrs* each) {
                      return std::pair((each->ifa_flags & IFF_LOOPBACK) != 0,
                                       each->ifa_addr->sa_family != AF_INET);
                    })->ifa_addr);
}

std::pair<std::string, std::string> HostAndPort(const Address& address) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(address.data(), address.size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), port.data()};
}

}  // namespace

Address Address::Local() {
  Address address = {.size = sizeof(sa_family_t)};
  address.storage.ss_family = AF_UNIX;
  return address;
}

std::optional<Address> Address::NamedIn(const CollectiveSettings& settings) {
  if (!settings.address.empty()) return ParseAddress(settings.address);
  if (!settings.interfaces.empty()) return AddressOfInterface(settings.interfaces);
  return std::nullopt;
}

std::string Address::Host() const { return HostAndPort(*this).first; }

std::string ToText(const Address& address) {
  if (address.IsLocal()) return "a local socket";
  const auto [host, port] = HostAndPort(address);
  return port == "0" ? host : Format("{}, port {}", host, port);
}

}  // namespace foothill::hccl
