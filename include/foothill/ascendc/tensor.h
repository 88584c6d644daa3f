// LocalTensor and GlobalTensor: typed places in the Unified Buffer and in global memory.
#pragma once

#include "abi.h"
#include "language.h"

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

// The index may be anything, so the sum is made as an integer.
template <class T>
uint8_t* Advanced(uint8_t* data, uint64_t index) {
  return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(data) +
                                    (kBitsOf<T> == 4 ? index / 2 : index * sizeof(T)));
}

// Element access for both kinds of tensor. Each access is checked.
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

 private:
  friend Tensor;
  Elements() = default;

  uint8_t* At(const char* name, uint64_t index, ElementUse use) const {
    static_assert(kBitsOf<T> != 4, "an int4b_t cannot be addressed alone; use ReinterpretCast<int8_t>()");
    return static_cast<const Tensor&>(*this).CheckedElement(name, index, use);
  }
};

}  // namespace foothill::abi

namespace AscendC {

template <class T>
class LocalTensor : public ::foothill::abi::Elements<LocalTensor<T>, T> {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(::foothill::abi::Local place) : LocalTensor(place, Capacity(place)) {}
  LocalTensor(::foothill::abi::Local place, uint32_t size)
      : place_(place),
        size_(size),
        unchecked_end_(::foothill::abi::ChecksEveryElement() ? 0 : reinterpret_cast<uintptr_t>(place.end)) {}

  template <class Pending, class = decltype(&Pending::AssignTo)>
  LocalTensor& operator=(const Pending& result) {
    result.AssignTo(*this);
    return *this;
  }

  // The part from `offset` on.
  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.place_.data = ::foothill::abi::Advanced<T>(place_.data, offset);
    rest.size_ = offset < size_ ? size_ - offset : 0;
    return rest;
  }

  template <class Other>
  LocalTensor<Other> ReinterpretCast() const {
    return {place_,
            static_cast<uint32_t>(size_ * ::foothill::abi::kBitsOf<T> / ::foothill::abi::kBitsOf<Other>)};
  }

  uint32_t GetSize() const { return size_; }
  void SetSize(uint32_t size) { size_ = size; }
  uint64_t GetPhyAddr(uint32_t offset = 0) const {
    if (unchecked_end_ == 0 && place_.end != nullptr) ::foothill::abi::ExposeLocal(place_);
    return reinterpret_cast<uint64_t>((*this)[offset].place_.data);
  }

  ::foothill::abi::Local place() const { return place_; }

 private:
  friend class ::foothill::abi::Elements<LocalTensor, T>;

  static uint32_t Capacity(::foothill::abi::Local place) {
    return static_cast<uint32_t>((place.end - place.data) * 8 / ::foothill::abi::kBitsOf<T>);
  }

  uint8_t* CheckedElement(const char* name, uint64_t index, ::foothill::abi::ElementUse use) const {
    uint8_t* element = ::foothill::abi::Advanced<T>(place_.data, static_cast<uint32_t>(index));
    if (reinterpret_cast<uintptr_t>(element) + sizeof(T) > unchecked_end_) {
      ::foothill::abi::CheckLocalElement(name, {element, place_.end}, sizeof(T), use);
    }
    return element;
  }

  ::foothill::abi::Local place_ = {};
  uint32_t size_ = 0;
  uintptr_t unchecked_end_ = 0;  // elements before it need no call
};

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };

// Its bounds are those of the allocation behind it. The size is only for GetSize.
template <class T>
class GlobalTensor : public ::foothill::abi::Elements<GlobalTensor<T>, T> {
 public:
  using PrimType = T;

  GlobalTensor() = default;

  void SetGlobalBuffer(__gm__ T* buffer, uint64_t size = 0) {
    auto* bytes = reinterpret_cast<uint8_t*>(buffer);
    place_ = {bytes, bytes};
    size_ = size;
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest;
    rest.place_ = {::foothill::abi::Advanced<T>(place_.data, offset), place_.base};
    rest.size_ = offset < size_ ? size_ - offset : 0;
    return rest;
  }

  // It changes nothing but speed on a device.
  void SetL2CacheHint(CacheMode /*mode*/) const {}

  uint64_t GetSize() const { return size_; }
  __gm__ T* GetPhyAddr(uint64_t offset = 0) const {
    return reinterpret_cast<T*>((*this)[offset].place_.data);
  }

  ::foothill::abi::Global place() const { return place_; }

 private:
  friend class ::foothill::abi::Elements<GlobalTensor, T>;

  uint8_t* CheckedElement(const char* name, uint64_t index, ::foothill::abi::ElementUse use) const {
    const ::foothill::abi::Global element = (*this)[index].place_;
    ::foothill::abi::CheckGlobalElement(name, element, sizeof(T), use);
    return element.data;
  }

  ::foothill::abi::Global place_ = {};
  uint64_t size_ = 0;
};

}  // namespace AscendC
