// TPipe hands out the Unified Buffer, as plain buffers and as queues of buffers.
#pragma once

#include "core.h"

namespace AscendC {

// A1 and B1 are the L1 Buffer of a cube core, and the rest but GM the Unified Buffer.
enum class TPosition : uint8_t { GM, VECIN, VECOUT, VECCALC, LCM = VECCALC, A1, B1 };
using QuePosition = TPosition;

}  // namespace AscendC

namespace foothill::abi {

// The event of EnQue and DeQue between two positions. A TQue has one position for both.
constexpr int HandOverEvent(AscendC::TPosition from, AscendC::TPosition to) {
  using AscendC::TPosition;
  const int producer = from == TPosition::GM || from == TPosition::VECIN ? PIPE_MTE2 : PIPE_V;
  const int consumer = to == TPosition::GM || to == TPosition::VECOUT ? PIPE_MTE3 : PIPE_V;
  return 8 * producer + consumer;
}

constexpr int Reversed(int event) { return event % 8 * 8 + event / 8; }

}  // namespace foothill::abi

namespace AscendC {

template <TPosition kPosition = TPosition::VECCALC>
class TBuf {
 public:
  template <class T>
  LocalTensor<T> Get() const {
    return LocalTensor<T>(::foothill::abi::PartOfBuffer("Get", buffer_, 0, 0));
  }

  template <class T>
  LocalTensor<T> Get(uint32_t count) const {
    return {::foothill::abi::PartOfBuffer("Get", buffer_, 0, count * ::foothill::abi::kBitsOf<T> / 8), count};
  }

  template <class T>
  LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset) const {
    return {::foothill::abi::PartOfBuffer("GetWithOffset", buffer_, byteOffset,
                                          count * ::foothill::abi::kBitsOf<T> / 8),
            count};
  }

  // Some kernels treat it as a queue of one buffer, which orders nothing.
  template <class T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <class T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

 private:
  friend class TPipe;
  ::foothill::abi::Local buffer_ = {};
};

// kDepth limits how many tensors wait in the queue; InitBuffer says how many buffers it has.
template <TPosition kSource, TPosition kTarget, int32_t kDepth, auto kMask = 0>
class TQueBind {
  static_assert(kSource < TPosition::A1 && kTarget < TPosition::A1,
                "the L1 Buffer has no queues here, only TBuf");

 public:
  template <class T>
  LocalTensor<T> AllocTensor() {
    return LocalTensor<T>(::foothill::abi::AllocateBuffer(queue_, kReturnEvent));
  }

  template <class T>
  void FreeTensor(const LocalTensor<T>& tensor) {
    ::foothill::abi::FreeBuffer(queue_, tensor.place(), kReturnEvent);
  }

  // False if the queue is full.
  template <class T>
  bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<kSource, kTarget>(tensor);
  }

  template <class T>
  LocalTensor<T> DeQue() {
    return DeQue<kSource, kTarget, T>();
  }

  template <TPosition kFrom, TPosition kTo, class T>
  bool EnQue(const LocalTensor<T>& tensor) {
    return ::foothill::abi::Enqueue(queue_, tensor.place(), kDepth,
                                    ::foothill::abi::HandOverEvent(kFrom, kTo));
  }

  template <TPosition kFrom, TPosition kTo, class T>
  LocalTensor<T> DeQue() {
    return LocalTensor<T>(::foothill::abi::Dequeue(queue_, ::foothill::abi::HandOverEvent(kFrom, kTo)));
  }

  int32_t GetTensorCountInQue() const { return static_cast<int32_t>(queue_.queued_count); }
  bool HasTensorInQue() const { return queue_.queued_count > 0; }
  bool VacantInQue() const { return GetTensorCountInQue() < kDepth; }
  bool HasIdleBuffer() const {
    return __builtin_popcountll(queue_.allocated) < static_cast<int>(queue_.buffer_count);
  }
  void FreeAllEvent() {}

 private:
  friend class TPipe;
  static constexpr int kReturnEvent =
      ::foothill::abi::Reversed(::foothill::abi::HandOverEvent(kSource, kTarget));
  ::foothill::abi::Queue queue_;
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<kPosition, kPosition, kDepth, kMask> {};

// Making one, like Reset, starts the Unified Buffer and the event ids anew.
class TPipe {
 public:
  TPipe() { Reset(); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  void Reset() { ::foothill::abi::ResetPipe(this); }
  void Destroy() { ::foothill::abi::ResetPipe(nullptr); }

  // Sizes are bytes, and are rounded up to 32.
  template <TPosition kPosition>
  bool InitBuffer(TBuf<kPosition>& buffer, uint32_t size) {
    buffer.buffer_ =
        kPosition >= TPosition::A1 ? ::foothill::abi::ReserveL1(size) : ::foothill::abi::ReserveLocal(size);
    return true;
  }

  template <TPosition kSource, TPosition kTarget, int32_t kDepth, auto kMask>
  bool InitBuffer(TQueBind<kSource, kTarget, kDepth, kMask>& queue, uint8_t count, uint32_t size) {
    ::foothill::abi::InitQueue(queue.queue_, count, size);
    return true;
  }

  // An id that is not allocated. It stays so.
  TEventID FetchEventID(HardEvent event) {
    return ::foothill::abi::FindEventId(static_cast<int>(event), false);
  }

  template <HardEvent kEvent>
  TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }

  template <HardEvent kEvent>
  TEventID AllocEventID() {
    return ::foothill::abi::FindEventId(static_cast<int>(kEvent), true);
  }

  template <HardEvent kEvent>
  void ReleaseEventID(int32_t id) {
    ::foothill::abi::ReleaseEventId(static_cast<int>(kEvent), id);
  }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
  return static_cast<AscendC::TPipe*>(::foothill::abi::Registers("GetTPipePtr").pipe);
}

namespace AscendC {
using ::GetTPipePtr;
}
