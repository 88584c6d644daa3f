// TPipe hands out a core's memories, as plain buffers, queues of buffers, and pools of both.
#pragma once

#include "core.h"

namespace foothill::abi {
class BufferSource;
}

namespace AscendC {

template <TPosition kPosition = TPosition::VECCALC>
class TBuf {
 public:
  template <class T>
  LocalTensor<T> Get() const {
    return LocalTensor<T>(::foothill::abi::PartOfBuffer("Get", buffer_, 0, 0), kPosition);
  }

  template <class T>
  LocalTensor<T> Get(uint32_t count) const {
    return {::foothill::abi::PartOfBuffer("Get", buffer_, 0, count * ::foothill::abi::kBitsOf<T> / 8), count,
            kPosition};
  }

  template <class T>
  LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset) const {
    return {::foothill::abi::PartOfBuffer("GetWithOffset", buffer_, byteOffset,
                                          count * ::foothill::abi::kBitsOf<T> / 8),
            count, kPosition};
  }

  // Some kernels treat it as a queue of one buffer, which orders nothing.
  template <class T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <class T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

 private:
  friend class ::foothill::abi::BufferSource;
  ::foothill::abi::Local buffer_ = {};
};

// kDepth limits how many tensors wait in the queue, unless it is 0; InitBuffer says how many buffers it has.
template <TPosition kSource, TPosition kTarget, int32_t kDepth, auto kMask = 0>
class TQueBind {
 public:
  template <class T>
  LocalTensor<T> AllocTensor() {
    return LocalTensor<T>(::foothill::abi::AllocateBuffer(queue_, kReturnEvent), kPosition);
  }
  template <class T>
  void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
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
  template <class T>
  void DeQue(LocalTensor<T>& tensor) {
    tensor = DeQue<T>();
  }

  template <TPosition kFrom, TPosition kTo, class T>
  bool EnQue(const LocalTensor<T>& tensor) {
    return ::foothill::abi::Enqueue(queue_, tensor.place(), kRoom,
                                    ::foothill::abi::HandOverEvent(kFrom, kTo));
  }

  template <TPosition kFrom, TPosition kTo, class T>
  LocalTensor<T> DeQue() {
    return LocalTensor<T>(::foothill::abi::Dequeue(queue_, ::foothill::abi::HandOverEvent(kFrom, kTo)),
                          kPosition);
  }

  int32_t GetTensorCountInQue() const { return static_cast<int32_t>(queue_.queued_count); }
  bool HasTensorInQue() const { return queue_.queued_count > 0; }
  bool VacantInQue() const { return GetTensorCountInQue() < kRoom; }
  bool HasIdleBuffer() const {
    return __builtin_popcountll(queue_.allocated) < static_cast<int>(queue_.buffer_count);
  }
  void FreeAllEvent() {}

 private:
  friend class ::foothill::abi::BufferSource;
  static constexpr TPosition kPosition = ::foothill::abi::PositionOfQueue(kSource, kTarget);
  static constexpr int32_t kRoom = kDepth != 0 ? kDepth : ::foothill::abi::kMaxQueueBuffers;
  static constexpr int kReturnEvent =
      ::foothill::abi::Reversed(::foothill::abi::HandOverEvent(kSource, kTarget));
  ::foothill::abi::Queue queue_;
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<kPosition, kPosition, kDepth, kMask> {};

// A queue in the L1 Buffer, for the operands of a Matmul.
template <TPosition kSource, int32_t kDepth = 1, auto kMask = 0>
using TSCM = TQueBind<kSource, TPosition::TSCM, kDepth, kMask>;

template <TPosition kPosition, uint32_t kMostBuffers = 4>
class TBufPool;

}  // namespace AscendC

namespace foothill::abi {

// What TPipe and TBufPool share. Sizes are bytes, and are rounded up to 32.
class BufferSource {
 public:
  template <AscendC::TPosition kPosition>
  bool InitBuffer(AscendC::TBuf<kPosition>& buffer, uint32_t size) {
    buffer.buffer_ = ReserveIn(MemoryOf(kPosition), pool(), size);
    return true;
  }

  template <AscendC::TPosition kSource, AscendC::TPosition kTarget, int32_t kDepth, auto kMask>
  bool InitBuffer(AscendC::TQueBind<kSource, kTarget, kDepth, kMask>& queue, uint8_t count, uint32_t size) {
    InitQueueIn(MemoryOf(PositionOfQueue(kSource, kTarget)), pool(), queue.queue_, count, size);
    return true;
  }

  template <AscendC::TPosition kPosition, uint32_t kMostBuffers>
  bool InitBufPool(AscendC::TBufPool<kPosition, kMostBuffers>& made, uint32_t size) {
    InitPoolIn(MemoryOf(kPosition), pool(), made.pool_, size, nullptr);
    return true;
  }

  // The new pool lies where `shared` does, so the two take turns.
  template <AscendC::TPosition kPosition, uint32_t kMostBuffers>
  bool InitBufPool(AscendC::TBufPool<kPosition, kMostBuffers>& made, uint32_t size,
                   const BufferSource& shared) {
    InitPoolIn(MemoryOf(kPosition), pool(), made.pool_, size, &shared.pool_);
    return true;
  }

 protected:
  explicit BufferSource(bool is_pool) : is_pool_(is_pool) {}

  Pool* pool() { return is_pool_ ? &pool_ : nullptr; }

 private:
  Pool pool_;
  bool is_pool_;
};

}  // namespace foothill::abi

namespace AscendC {

template <TPosition kPosition, uint32_t kMostBuffers>
class TBufPool : public ::foothill::abi::BufferSource {
 public:
  TBufPool() : BufferSource(/*is_pool=*/true) {}

  // Waits for the work on its buffers, and starts its memory anew.
  void Reset() { ::foothill::abi::ResetPool(*pool()); }
};

// Making one, like Reset, starts the memories and the event ids anew. Its state is the core's, so a copy goes
// on where the original is.
class TPipe : public ::foothill::abi::BufferSource {
 public:
  TPipe() : BufferSource(/*is_pool=*/false) { Reset(); }

  void Init() { Reset(); }
  void Reset() { ::foothill::abi::ResetPipe(this); }
  void Destroy() { ::foothill::abi::ResetPipe(nullptr); }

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

// The part of the memory that InitBuffer has left.
template <class T, TPosition kPosition>
bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor = LocalTensor<T>(::foothill::abi::UnreservedPart(::foothill::abi::MemoryOf(kPosition)), kPosition);
  return true;
}

// Hands out tensors one after the other, from address 0, for kernels that have no TPipe.
template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
  static_assert(kMemory > Hardware::GM && kMemory < Hardware::MAX, "the memory must be a local one");
  static constexpr TPosition kPositions[8] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                              TPosition::A2, TPosition::B2,       TPosition::CO1,
                                              TPosition::C2, TPosition::C2PIPE2GM};
  static constexpr TPosition kUsual = kPositions[static_cast<int>(kMemory)];

 public:
  uint32_t GetCurAddr() const { return next_; }

  template <TPosition kPosition, class T>
  LocalTensor<T> Alloc(uint32_t count) {
    static_assert(GetPhyType(kPosition) == kMemory, "the position is not in the allocator's memory");
    const LocalTensor<T> tensor(kPosition, next_, count);
    next_ += (tensor.GetLength() + 31) / 32 * 32;
    return tensor;
  }
  template <TPosition kPosition, class T, uint32_t kCount>
  LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kCount);
  }
  template <class T>
  LocalTensor<T> Alloc(uint32_t count) {
    return Alloc<kUsual, T>(count);
  }
  template <class T, uint32_t kCount>
  LocalTensor<T> Alloc() {
    return Alloc<kUsual, T>(kCount);
  }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
  return static_cast<AscendC::TPipe*>(::foothill::abi::Registers("GetTPipePtr").pipe);
}

namespace AscendC {
using ::GetTPipePtr;
}
