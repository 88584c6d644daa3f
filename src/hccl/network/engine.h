// What the network module offers: Gloo's algorithms over its TCP transport. The module links to nothing else
// of Foothill's, and only this interface passes between the two.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace foothill::hccl {

// Each call returns when it is done, or throws a std::exception. Collectives, the sends to a rank and the
// receives from one may each run on a thread of their own.
class Engine {
 public:
  using Bytes = std::span<std::byte>;

  struct Reduction {
    size_t element_size;
    std::function<void(void* out, const void* a, const void* b, size_t count)> combine;
  };

  virtual ~Engine() = default;

  // These work in place. Reduce also spoils the data of the other ranks.
  virtual void AllReduce(Bytes data, const Reduction& reduction) = 0;
  virtual void Reduce(Bytes data, const Reduction& reduction, int root) = 0;
  virtual void Broadcast(Bytes data, int root) = 0;
  // The pieces of all ranks lie one after the other.
  virtual void AllGather(std::byte* pieces, const std::vector<size_t>& sizes) = 0;
  virtual void AllToAll(std::byte* sent, const std::vector<size_t>& sent_sizes, std::byte* received,
                        const std::vector<size_t>& received_sizes) = 0;
  virtual void Send(Bytes data, int peer) = 0;
  virtual void Receive(Bytes data, int peer) = 0;

  // Closes the connections. Calls that wait then throw, apart from those in the middle of a message.
  virtual void Abort() = 0;
};

struct EngineOptions {
  int rank;
  int size;
  std::string host;  // the address to listen on
  std::chrono::milliseconds connect_timeout;
  // A store that all ranks share, for as long as they connect. `get` waits for the key.
  std::function<void(const std::string& key, const std::string& value)> set;
  std::function<std::string(const std::string& key)> get;
};

// The module's entry. The caller owns the result.
extern "C" Engine* FoothillConnectGloo(const EngineOptions& options);

}  // namespace foothill::hccl
