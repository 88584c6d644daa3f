// LocalTensor and GlobalTensor: typed places in a core's memories and in global memory.
#pragma once

#include "position.h"

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };

// Only library calls that are given no shape, and DumpTensor, look at one.
struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t* extents, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, extents, rank, extents, format) {}
  ShapeInfo(uint8_t rank, const uint32_t* extents, uint8_t originalRank, const uint32_t* originalExtents,
            DataFormat format)
      : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format) {
    if (rank > 8 || originalRank > 8) ::foothill::abi::FailAssertion("the rank of a ShapeInfo <= 8", "");
    for (int axis = 0; axis < rank; ++axis) shape[axis] = extents[axis];
    for (int axis = 0; axis < originalRank; ++axis) originalShape[axis] = originalExtents[axis];
  }

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[8] = {};
  uint32_t originalShape[8] = {};
  DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& info) {
  uint32_t size = 1;
  for (int axis = 0; axis < info.shapeDim; ++axis) size *= info.shape[axis];
  return static_cast<int>(size);
}

// Where a LocalTensor lies, in bytes. Writing these fields places a tensor that has no buffer.
struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  uint8_t logicPos = 0;  // a TPosition
};

}  // namespace AscendC

namespace foothill::abi {

template <class T>
inline constexpr int64_t kBitsOf = std::is_same_v<T, AscendC::int4b_t> ? 4 : 8 * sizeof(T);

template <class T>
constexpr Type TypeOf() {
  if constexpr (std::is_integral_v<T>) {
    constexpr Type kTypes[][2] = {{Type::kUInt8, Type::kInt8},
                                  {Type::kUInt16, Type::kInt16},
                                  {Type::kUInt32, Type::kInt32},
                                  {Type::kUInt64, Type::kInt64}};
    return kTypes[__builtin_ctz(sizeof(T))][std::is_signed_v<T> ? 1 : 0];
  } else {
    static_assert(kIsOneOf<T, float, half, bfloat16_t, AscendC::int4b_t>,
                  "instructions do not take this element type");
    if (std::is_same_v<T, float>) return Type::kFloat;
    if (std::is_same_v<T, half>) return Type::kHalf;
    return std::is_same_v<T, bfloat16_t> ? Type::kBFloat16 : Type::kInt4;
  }
}

// For copies, which take any type.
template <class T>
constexpr Type TypeOrBytes() {
  if constexpr (std::is_integral_v<T> || kIsOneOf<T, float, half, bfloat16_t, AscendC::int4b_t>) {
    return TypeOf<T>();
  } else {
    return Type::kUInt8;
  }
}

// The index may be anything, so the sum is made as an integer.
template <class T>
uint8_t* Advanced(uint8_t* data, uint64_t index) {
  return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(data) +
                                    (kBitsOf<T> == 4 ? index / 2 : index * sizeof(T)));
}

// What both kinds of tensor have: a shape, and access to elements, each of which is checked.
template <class Tensor, class T>
class Elements {
 public:
  T GetValue(uint64_t index) const {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), At("GetValue", index, ElementUse::kRead), sizeof(T));
    return value;
  }

  template <class Value>
  void SetValue(uint64_t index, Value value) const {
    const auto converted = static_cast<T>(value);
    __builtin_memcpy(At("SetValue", index, ElementUse::kWrite), &converted, sizeof(T));
  }

  T& operator()(uint64_t index) const {
    return *reinterpret_cast<T*>(At("operator()", index, ElementUse::kReference));
  }

  void SetShapeInfo(const AscendC::ShapeInfo& info) {
    TensorShape shape = {
        {}, {}, info.shapeDim, info.originalShapeDim, static_cast<uint32_t>(info.dataFormat)};
    __builtin_memcpy(shape.extents, info.shape, sizeof(info.shape));
    __builtin_memcpy(shape.original_extents, info.originalShape, sizeof(info.shape));
    shape_number_ = KeepShape(shape);
  }

  AscendC::ShapeInfo GetShapeInfo() const {
    const TensorShape shape = ShapeOfNumber(shape_number_);
    return {static_cast<uint8_t>(shape.rank), shape.extents, static_cast<uint8_t>(shape.original_rank),
            shape.original_extents, static_cast<AscendC::DataFormat>(shape.format)};
  }

 private:
  friend Tensor;
  Elements() = default;

  uint8_t* At(const char* name, uint64_t index, ElementUse use) const {
    static_assert(kBitsOf<T> != 4, "an int4b_t cannot be addressed alone; use ReinterpretCast<int8_t>()");
    return static_cast<const Tensor&>(*this).CheckedElement(name, index, use);
  }

  uint16_t shape_number_ = 0;
};

}  // namespace foothill::abi

namespace AscendC {

template <class T>
class LocalTensor : public ::foothill::abi::Elements<LocalTensor<T>, T> {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(::foothill::abi::Local place, TPosition position = TPosition::VECCALC)
      : LocalTensor(place, Capacity(place), position) {}
  LocalTensor(::foothill::abi::Local place, uint32_t size, TPosition position = TPosition::VECCALC)
      : address_{BytesOf(size),
                 static_cast<uint32_t>(reinterpret_cast<uintptr_t>(place.data) %
                                       ::foothill::abi::kMemoryAlignment),
                 static_cast<uint8_t>(position)},
        place_(place),
        unchecked_end_(::foothill::abi::ChecksEveryElement() ? 0 : reinterpret_cast<uintptr_t>(place.end)) {}

  // `count` elements at a fixed address, in bytes. Nothing keeps other tensors away from them.
  LocalTensor(TPosition position, uint32_t address, uint32_t count)
      : LocalTensor(FixedPlace(position, address, count), count, position) {}

  template <class Pending, class = decltype(&Pending::AssignTo)>
  LocalTensor& operator=(const Pending& result) {
    result.AssignTo(*this);
    return *this;
  }

  // The part from `offset` on.
  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.place_.data = ::foothill::abi::Advanced<T>(place_.data, offset);
    rest.address_.bufferAddr += BytesOf(offset);
    rest.address_.dataLen = offset < GetSize() ? address_.dataLen - BytesOf(offset) : 0;
    return rest;
  }

  template <class Other>
  LocalTensor<Other> ReinterpretCast() const {
    LocalTensor<Other> other;
    other.address_ = address_;
    other.place_ = place_;
    other.unchecked_end_ = unchecked_end_;
    return other;
  }

  uint32_t GetSize() const {
    return static_cast<uint32_t>(uint64_t{8} * address_.dataLen / ::foothill::abi::kBitsOf<T>);
  }
  void SetSize(uint32_t size) { address_.dataLen = BytesOf(size); }
  uint32_t GetLength() const { return address_.dataLen; }
  void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }
  int32_t GetPosition() const { return address_.logicPos; }

  uint64_t GetPhyAddr(uint32_t offset = 0) const {
    if (unchecked_end_ == 0 && place().end != nullptr) ::foothill::abi::ExposeLocal(place());
    return reinterpret_cast<uint64_t>((*this)[offset].place().data);
  }

  // After these two the tensor may reach to the end of its memory, which `address_.logicPos` names.
  void SetAddr(const TBuffAddr& address) {
    address_ = address;
    place_ = {};
    unchecked_end_ = 0;
  }
  void InitBuffer(uint32_t address, uint32_t count) { SetAddr({BytesOf(count), address, address_.logicPos}); }

  template <class Other>
  void SetAddrWithOffset(const LocalTensor<Other>& from, uint32_t offset) {
    *this = from[offset].template ReinterpretCast<T>();
  }

  ::foothill::abi::Local place() const {
    if (__builtin_expect(place_.end != nullptr, 1) || address_.logicPos == 0) return place_;
    return ::foothill::abi::PlaceAt("LocalTensor",
                                    ::foothill::abi::MemoryOf(static_cast<TPosition>(address_.logicPos)),
                                    address_.bufferAddr, nullptr);
  }

  TBuffAddr address_;

 private:
  friend class ::foothill::abi::Elements<LocalTensor, T>;
  template <class Other>
  friend class LocalTensor;

  static uint32_t BytesOf(uint32_t count) {
    return static_cast<uint32_t>(count * ::foothill::abi::kBitsOf<T> / 8);
  }

  static uint32_t Capacity(::foothill::abi::Local place) {
    return static_cast<uint32_t>((place.end - place.data) * 8 / ::foothill::abi::kBitsOf<T>);
  }

  static ::foothill::abi::Local FixedPlace(TPosition position, uint32_t address, uint32_t count) {
    if (position == TPosition::GM) ::foothill::abi::FailAssertion("a LocalTensor's position != GM", "");
    const uint64_t size = count * ::foothill::abi::kBitsOf<T> / 8;
    return ::foothill::abi::PlaceAt("LocalTensor", ::foothill::abi::MemoryOf(position), address, &size);
  }

  uint8_t* CheckedElement(const char* name, uint64_t index, ::foothill::abi::ElementUse use) const {
    uint8_t* element = ::foothill::abi::Advanced<T>(place_.data, static_cast<uint32_t>(index));
    if (reinterpret_cast<uintptr_t>(element) + sizeof(T) > unchecked_end_) {
      const ::foothill::abi::Local whole = place();
      element = ::foothill::abi::Advanced<T>(whole.data, static_cast<uint32_t>(index));
      ::foothill::abi::CheckLocalElement(name, {element, whole.end}, sizeof(T), use);
    }
    return element;
  }

  ::foothill::abi::Local place_ = {};
  uintptr_t unchecked_end_ = 0;  // elements before it need no call
};

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE,
  CACHE_MODE_NORMAL,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

// Its bounds are those of the allocation behind it. The size is only for GetSize.
template <class T>
class GlobalTensor : public ::foothill::abi::Elements<GlobalTensor<T>, T> {
 public:
  using PrimType = T;

  GlobalTensor() = default;

  void SetGlobalBuffer(__gm__ T* buffer, uint64_t size = 0) {
    address_ = buffer;
    base_ = reinterpret_cast<uint8_t*>(buffer);
    size_ = size;
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.address_ = reinterpret_cast<T*>(::foothill::abi::Advanced<T>(place().data, offset));
    rest.size_ = offset < size_ ? size_ - offset : 0;
    return rest;
  }

  template <class Other>
  GlobalTensor<Other> ReinterpretCast() const {
    GlobalTensor<Other> other;
    other.address_ = reinterpret_cast<Other*>(address_);
    other.base_ = base_;
    other.size_ = size_ * ::foothill::abi::kBitsOf<T> / ::foothill::abi::kBitsOf<Other>;
    return other;
  }

  // It changes nothing but speed on a device, and so the estimate of a profile.
  template <CacheRwMode kAccess = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) const {
    ::foothill::abi::HintCache(place(), mode == CacheMode::CACHE_MODE_DISABLE);
  }

  uint64_t GetSize() const { return size_; }
  __gm__ T* GetPhyAddr(uint64_t offset = 0) const { return (*this)[offset].address_; }

  ::foothill::abi::Global place() const { return {reinterpret_cast<uint8_t*>(address_), base_}; }

  __gm__ T* address_ = nullptr;

 private:
  friend class ::foothill::abi::Elements<GlobalTensor, T>;
  template <class Other>
  friend class GlobalTensor;

  uint8_t* CheckedElement(const char* name, uint64_t index, ::foothill::abi::ElementUse use) const {
    const ::foothill::abi::Global element = (*this)[index].place();
    ::foothill::abi::CheckGlobalElement(name, element, sizeof(T), use);
    return element.data;
  }

  uint8_t* base_ = nullptr;
  uint64_t size_ = 0;
};

}  // namespace AscendC
