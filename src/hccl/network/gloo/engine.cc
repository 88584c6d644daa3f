// libfoothill_gloo
#include "hccl/network/engine.h"

// Gloo's headers count on these.
#include <array>
#include <cstdint>
#include <cstring>

#include <gloo/allgatherv.h>
#include <gloo/allreduce.h>
#include <gloo/alltoallv.h>
#include <gloo/broadcast.h>
#include <gloo/reduce.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/store.h>
#include <gloo/transport/tcp/device.h>
#include <gloo/types.h>

namespace foothill::hccl {
namespace {

// Foothill keeps the time itself, since it can say whom a rank waits for.
constexpr auto kNoTimeout = std::chrono::hours(24 * 20);
// Gloo's collectives have the prefixes below 0x10.
constexpr uint8_t kMessagePrefix = 0x80;

class SharedStore final : public gloo::rendezvous::Store {
 public:
  explicit SharedStore(const EngineOptions& options) : options_(options) {}

  void set(const std::string& key, const std::vector<char>& data) override {
    options_.set(key, {data.begin(), data.end()});
  }
  std::vector<char> get(const std::string& key) override {
    const std::string value = options_.get(key);
    return {value.begin(), value.end()};
  }
  using Store::wait;
  void wait(const std::vector<std::string>& keys) override {
    for (const std::string& key : keys) options_.get(key);
  }

 private:
  EngineOptions options_;
};

// Releases of Gloo differ in how they take the store.
template <class Context>
void ConnectAll(Context& context, const std::shared_ptr<SharedStore>& store,
                std::shared_ptr<gloo::transport::Device> device) {
  if constexpr (requires { context.connectFullMesh(store, device); }) {
    context.connectFullMesh(store, device);
  } else {
    context.connectFullMesh(*store, device);
  }
}

// Gloo learns the size of an element from the type of a pointer.
template <class Options>
void SetReduced(Options& options, Engine::Bytes data, const Engine::Reduction& reduction) {
  const auto set_as = [&]<class T>(T /*element*/) {
    if (sizeof(T) == reduction.element_size)
      options.setOutput(reinterpret_cast<T*>(data.data()), data.size() / sizeof(T));
  };
  std::apply([&](auto... elements) { (set_as(elements), ...); },
             std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>());
  options.setReduceFunction(reduction.combine);
}

class GlooEngine final : public Engine {
 public:
  explicit GlooEngine(const EngineOptions& options)
      : context_(std::make_shared<gloo::rendezvous::Context>(options.rank, options.size)) {
    gloo::transport::tcp::attr address;
    address.hostname = options.host;
    context_->setTimeout(options.connect_timeout);
    ConnectAll(*context_, std::make_shared<SharedStore>(options),
               gloo::transport::tcp::CreateDevice(address));
    context_->setTimeout(kNoTimeout);
  }

 private:
  void AllReduce(Bytes data, const Reduction& reduction) override {
    gloo::AllreduceOptions options(context_);
    SetReduced(options, data, reduction);
    gloo::allreduce(options);
  }

  void Reduce(Bytes data, const Reduction& reduction, int root) override {
    gloo::ReduceOptions options(context_);
    SetReduced(options, data, reduction);
    options.setRoot(root);
    gloo::reduce(options);
  }

  void Broadcast(Bytes data, int root) override {
    gloo::BroadcastOptions options(context_);
    options.setOutput(data.data(), data.size());
    options.setRoot(root);
    gloo::broadcast(options);
  }

  void AllGather(std::byte* pieces, const std::vector<size_t>& sizes) override {
    gloo::AllgathervOptions options(context_);
    options.setOutput(pieces, sizes);
    gloo::allgatherv(options);
  }

  void AllToAll(std::byte* sent, const std::vector<size_t>& sent_sizes, std::byte* received,
                const std::vector<size_t>& received_sizes) override {
    gloo::AlltoallvOptions options(context_);
    options.setInput(sent, {sent_sizes.begin(), sent_sizes.end()});
    options.setOutput(received, {received_sizes.begin(), received_sizes.end()});
    gloo::alltoallv(options);
  }

  void Send(Bytes data, int peer) override {
    const auto buffer = context_->createUnboundBuffer(data.data(), data.size());
    buffer->send(peer, gloo::Slot::build(kMessagePrefix, 0));
    buffer->waitSend(kNoTimeout);
  }

  void Receive(Bytes data, int peer) override {
    const auto buffer = context_->createUnboundBuffer(data.data(), data.size());
    buffer->recv(peer, gloo::Slot::build(kMessagePrefix, 0));
    buffer->waitRecv(kNoTimeout);
  }

  // A timeout is the one thing that makes Gloo end the waits of other threads.
  void Abort() override try {
    context_->createUnboundBuffer(nullptr, 0)->waitRecv(std::chrono::milliseconds(1));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): that is the timeout
  }

  const std::shared_ptr<gloo::rendezvous::Context> context_;
};

}  // namespace

Engine* FoothillConnectGloo(const EngineOptions& options) { return new GlooEngine(options); }

}  // namespace foothill::hccl
