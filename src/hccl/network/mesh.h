// A connection to each other rank, for notices and to learn of its death. Gloo can do neither without
// blocking.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "hccl/meeting/lobby.h"

namespace foothill::hccl {

class Mesh {
 public:
  // Returns once it is connected to all. `own` is what this rank applied with.
  static std::shared_ptr<Mesh> Connect(Lobby& lobby, const Application& own,
                                       std::span<const Attendee> attendees);
  // The other ranks then find this one gone.
  void Close() const;

  // To one rank, or to all. It replaces the notice with the same key.
  void Post(const std::string& key, std::span<const std::byte> notice, std::optional<int> reader);
  std::optional<std::string> Find(int writer, const std::string& key) const;
  bool IsConnected(int rank) const;

  // It rings at each notice, and when a connection ends.
  Doorbell& doorbell() { return doorbell_; }

 private:
  struct Link {
    Socket socket;
    std::mutex sending;
    // These need `mutex_`.
    std::map<std::string, std::string> notices;
    bool is_connected = true;
  };

  Mesh(int rank, int size) : rank_(rank), links_(size) {}

  void Listen();
  // False if the connection has ended.
  bool TakeNotice(Link& link);

  const int rank_;
  std::vector<Link> links_;  // by rank. This one's has no socket
  mutable std::mutex mutex_;
  Doorbell doorbell_;
};

}  // namespace foothill::hccl
