// The round of collectives, whose ranks are threads.
#include <array>
#include <atomic>
#include <optional>
#include <stdexcept>
#include <thread>

#include "hccl/hccl.h"
#include "soak/floats.h"
#include "soak/rounds.h"

namespace soak {
namespace {

constexpr HcclDataType kFloat = HCCL_DATA_TYPE_FP32;

// One collective on one rank. What a rank sends is a piece of `count` elements for each rank.
struct Turn {
  int64_t Sent(int64_t sender, int64_t at) const { return 1000 * sender + at % 997; }
  int64_t Sum(int64_t at) const { return 500 * size * (size - 1) + size * (at % 997); }
  uint32_t Next() const { return (rank + 1) % size; }
  uint32_t Previous() const { return (rank + size - 1) % size; }
  Floats Input() const {
    return {size * count, [this](int64_t at) { return Sent(rank, at); }};
  }

  // An operator follows at once, which must wait for the collective.
  void Expect(const char* what, const Floats& result, const Floats::Rule& rule) const {
    result.Add(result, stream);
    result.Expect(what, [&](int64_t at) { return 2 * rule(at); }, stream);
  }

  int64_t rank;
  int64_t size;
  int64_t count;
  HcclComm comm;
  aclrtStream stream;
};

void AllReduce(const Turn& t) {
  const Floats x = t.Input();
  Check(HcclAllReduce(x.data(), x.data(), t.size * t.count, kFloat, HCCL_REDUCE_SUM, t.comm, t.stream));
  t.Expect("a result of HcclAllReduce", x, [&](int64_t at) { return t.Sum(at); });
}

void Broadcast(const Turn& t) {
  const Floats x = t.Input();
  const int64_t root = t.count % t.size;
  Check(HcclBroadcast(x.data(), t.size * t.count, kFloat, root, t.comm, t.stream));
  t.Expect("a result of HcclBroadcast", x, [&](int64_t at) { return t.Sent(root, at); });
}

// Here and below, the input is freed while the call is queued.
void AllGather(const Turn& t) {
  const Floats out(t.size * t.count, -1);
  Check(HcclAllGather(t.Input().data(), out.data(), t.count, kFloat, t.comm, t.stream));
  t.Expect("a result of HcclAllGather", out, [&](int64_t at) { return t.Sent(at / t.count, at % t.count); });
}

void ReduceScatter(const Turn& t) {
  const Floats out(t.count, -1);
  Check(HcclReduceScatter(t.Input().data(), out.data(), t.count, kFloat, HCCL_REDUCE_SUM, t.comm, t.stream));
  t.Expect("a result of HcclReduceScatter", out, [&](int64_t at) { return t.Sum(t.rank * t.count + at); });
}

void AlltoAll(const Turn& t) {
  const Floats out(t.size * t.count, -1);
  Check(HcclAlltoAll(t.Input().data(), t.count, kFloat, out.data(), t.count, kFloat, t.comm, t.stream));
  t.Expect("a result of HcclAlltoAll", out,
           [&](int64_t at) { return t.Sent(at / t.count, t.rank * t.count + at % t.count); });
}

// Rank 0 sends first, and the others once they have received.
void PassAround(const Turn& t) {
  const Floats out(t.count, -1);
  const auto send = [&] { Check(HcclSend(t.Input().data(), t.count, kFloat, t.Next(), t.comm, t.stream)); };
  if (t.rank == 0) send();
  Check(HcclRecv(out.data(), t.count, kFloat, t.Previous(), t.comm, t.stream));
  if (t.rank != 0) send();
  t.Expect("a result of HcclRecv", out, [&](int64_t at) { return t.Sent(t.Previous(), at); });
}

void ShiftInOneBatch(const Turn& t) {
  const Floats x = t.Input();
  const Floats out(t.count, -1);
  const auto count = static_cast<uint64_t>(t.count);
  std::array<HcclSendRecvItem, 2> items = {
      {{HCCL_SEND, x.data(), count, kFloat, t.Next()}, {HCCL_RECV, out.data(), count, kFloat, t.Previous()}}};
  Check(HcclBatchSendRecv(items.data(), items.size(), t.comm, t.stream));
  t.Expect("a result of HcclBatchSendRecv", out, [&](int64_t at) { return t.Sent(t.Previous(), at); });
}

aclError DestroyComm(HcclComm comm) { return HcclCommDestroy(comm); }

// When one rank runs out of memory, the others may fail in any way but by waiting in vain.
class Job {
 public:
  explicit Job(Random& random) : size_(2 + static_cast<int>(random() % (kDevices - 1))), seed_(random()) {
    if (random() % 2 == 0) {
      Check(HcclGetRootInfo(&root_info_.emplace()));
    } else {
      std::array<int32_t, kDevices> devices = {0, 1, 2};
      Check(HcclCommInitAll(size_, devices.data(), comms_.data()));
    }
  }

  void Run(Random& random, bool may_fail) {
    std::vector<std::jthread> threads;
    threads.reserve(size_);
    for (int rank = 0; rank < size_; ++rank)
      threads.emplace_back(&Job::RunRank, this, rank, may_fail ? AnyFailure(random) : 0);
    threads.clear();
    for (const std::string& error : errors_) {
      if (!error.empty() && (!has_lacked_memory_ || error.find("_TIMEOUT") != std::string::npos)) Die(error);
    }
    if (has_lacked_memory_) throw std::bad_alloc();
  }

 private:
  // The others would wait for a rank that fails before it has reached them, so it tries once more.
  void Join(int rank) {
    const auto join = [&] { return HcclCommInitRootInfo(size_, &*root_info_, rank, &comms_[rank]); };
    try {
      Check(join());
    } catch (const std::bad_alloc&) {
      has_lacked_memory_ = true;
      Check(join());
    }
  }

  void RunRank(int rank, int failing_allocation) {
    const FailingAllocation none(0);
    try {
      Check(aclrtSetDevice(rank));
      const auto stream = NewStream();
      const FailingAllocation failure(failing_allocation);
      if (root_info_) Join(rank);
      const auto comm = Owned(comms_[rank], DestroyComm);
      Random same_on_all(seed_);
      for (int turn = 0; turn < 4; ++turn) {
        constexpr std::array kCalls = {AllReduce, Broadcast,  AllGather,      ReduceScatter,
                                       AlltoAll,  PassAround, ShiftInOneBatch};
        const auto call = kCalls[same_on_all() % kCalls.size()];
        SometimesOccupy(stream.get(), same_on_all);
        call({rank, size_, AnyMagnitude(same_on_all, 18), comm.get(), stream.get()});
      }
    } catch (const std::bad_alloc&) {
      has_lacked_memory_ = true;
    } catch (const std::runtime_error& error) {
      errors_[rank] = error.what();
    }
  }

  const int size_;
  const uint64_t seed_;
  std::optional<HcclRootInfo> root_info_;
  std::array<HcclComm, kDevices> comms_{};
  std::array<std::string, kDevices> errors_;
  std::atomic<bool> has_lacked_memory_ = false;
};

}  // namespace

void RunRanks(Random& random) {
  Job job(random);
  const bool may_fail = FailingAllocation::IsPending();
  const FailingAllocation none(0);
  job.Run(random, may_fail);
}

}  // namespace soak
