#include "hccl/network/network_transport.h"

#include <future>

#include "base/system/process.h"
#include "base/util/error.h"
#include "hccl/network/connect_engine.h"
#include "hccl/network/staged_call.h"

namespace foothill::hccl {
namespace {

// Gloo's error names no rank. If one has died or failed, that becomes known within this time.
constexpr auto kWaitForBetterCause = std::chrono::seconds(2);

// Gloo's calls block, so each transfer has a thread. It ends only when all its ranks have their data, so that
// none closes its connections too early.
class NetworkTransfer final : public Transfer {
 public:
  NetworkTransfer(std::shared_ptr<Mesh> mesh, std::shared_ptr<Engine> engine, int rank, const Call& call)
      : mesh_(std::move(mesh)), engine_(std::move(engine)), rank_(rank), call_(call) {}

  ~NetworkTransfer() override {
    if (!staged_ || has_all_data_) return;
    staged_->Abandon();
    engine_->Abort();
  }

 private:
  void Start(size_t longest) override {
    if (longest == 0) return;
    staged_ = std::make_shared<StagedCall>(engine_, rank_, call_, longest);
    const auto task = std::make_shared<std::packaged_task<void()>>([staged = staged_] { staged->Run(); });
    ended_ = task->get_future();
    StartThread("foothill-gloo", [task, mesh = mesh_] {
      (*task)();
      mesh->doorbell().Ring();
    });
  }

  Progress Advance() override {
    if (!staged_) return Progress::kDone;
    if (ended_.valid() && ended_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) TakeResult();
    if (failed_at_ && Clock::now() - *failed_at_ > kWaitForBetterCause)
      Fail(HCCL_E_NETWORK, "on rank {}, the network failed in {}: {}", rank_, call_.traits().name, cause_);
    const size_t moved = staged_->Moved();
    const bool has_moved = std::exchange(moved_before_, moved) != moved;
    bool is_done = has_all_data_;
    for (int other = 0; other < std::ssize(call_.to); ++other) {
      if (other == call_.OnlyPeer().value_or(other) && Awaits(other)) is_done = false;
    }
    return is_done ? Progress::kDone : has_moved ? Progress::kSome : Progress::kNone;
  }

  bool Awaits(int rank) const override {
    const std::optional<std::string> ended = mesh_->Find(rank, EndKey());
    return !ended || ended->size() != sizeof(uint64_t) ||
           LoadUnaligned<uint64_t>(ended->data()) < call_.signature.number;
  }

  void TakeResult() try {
    ended_.get();
    has_all_data_ = true;
    mesh_->Post(EndKey(), BytesOf(call_.signature.number), call_.OnlyPeer());
  } catch (const std::exception& error) {
    failed_at_ = Clock::now();
    cause_ = error.what();
  }

  // Under which a rank posts the number of the last such call that it has all data of.
  std::string EndKey() const {
    if (!call_.traits().is_paired) return "ended";
    const bool sends = call_.signature.operation == Operation::kSend;
    return Format("ended {} to {}", sends ? rank_ : call_.signature.peer,
                  sends ? call_.signature.peer : rank_);
  }

  const std::shared_ptr<Mesh> mesh_;
  const std::shared_ptr<Engine> engine_;
  const int rank_;
  const Call& call_;
  std::shared_ptr<StagedCall> staged_;  // null if no rank has data to move
  std::future<void> ended_;
  size_t moved_before_ = 0;
  bool has_all_data_ = false;
  std::optional<Clock::time_point> failed_at_;
  std::string cause_;
};

class NetworkTransport final : public Transport {
 public:
  NetworkTransport(std::shared_ptr<Mesh> mesh, const Application& own)
      : Transport(own.rank, own.rank_count), mesh_(std::move(mesh)) {}
  ~NetworkTransport() override { mesh_->Close(); }

  // Apart from the constructor, so that a failure closes the mesh.
  void Connect(const Application& own) { engine_ = ConnectEngine(mesh_, own); }

 private:
  void Post(Topic topic, std::span<const std::byte> notice, std::optional<int> reader) override {
    mesh_->Post(ToText(topic.index), notice, reader);
  }

  bool Read(int writer, Topic topic, std::span<std::byte> notice) const override {
    const std::optional<std::string> found = mesh_->Find(writer, ToText(topic.index));
    if (found) found->copy(reinterpret_cast<char*>(notice.data()), notice.size());
    return found.has_value();
  }

  bool IsPresent(int other) const override { return mesh_->IsConnected(other); }
  bool CanLoseTouch() const override { return true; }
  Doorbell& doorbell() override { return mesh_->doorbell(); }
  std::unique_ptr<Transfer> Prepare(const Call& call) override {
    return std::make_unique<NetworkTransfer>(mesh_, engine_, rank, call);
  }

  const std::shared_ptr<Mesh> mesh_;
  std::shared_ptr<Engine> engine_;
};

}  // namespace

std::shared_ptr<Transport> OpenNetworkTransport(Lobby& lobby, const Application& own,
                                                std::span<const Attendee> attendees) {
  auto transport = std::make_shared<NetworkTransport>(Mesh::Connect(lobby, own, attendees), own);
  transport->Connect(own);
  return transport;
}

}  // namespace foothill::hccl
