// The Matmul object: C = A @ B + bias on the cube unit, for matrices in rows (ND).
#pragma once

#include "../foothill/ascendc/matmul_abi.h"
#include "../kernel_operator.h"

// A kernel's own MatmulConfig is private to its file, which g++ holds against each class that has such a
// Matmul.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

// ND_ALIGN rounds each row of a result in the Unified Buffer up to 32 bytes.
enum class CubeFormat : uint8_t { ND, ND_ALIGN };
enum class LayoutMode : uint8_t { NONE };

// On a device these choose between ways to the same result.
struct MatmulConfig {};
constexpr MatmulConfig GetNormalConfig() { return {}; }
constexpr MatmulConfig GetMDLConfig() { return {}; }
constexpr MatmulConfig GetIBShareNormConfig() { return {}; }
inline constexpr MatmulConfig CFG_NORM = {};
inline constexpr MatmulConfig CFG_MDL = {};

namespace AscendC {

using ::CubeFormat;
using ::LayoutMode;

template <TPosition kPosition, CubeFormat kFormat, class Element, bool kMayTranspose = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = kPosition;
  static constexpr CubeFormat format = kFormat;
  static constexpr bool isTrans = kMayTranspose;
};

template <class A, class B, class C, class Bias = C, const MatmulConfig& kConfig = CFG_NORM>
class Matmul {
  using Factor = typename A::T;
  using Result = typename C::T;
  static_assert(std::is_same_v<Factor, typename B::T> &&
                    ::foothill::abi::kIsOneOf<Factor, half, bfloat16_t, float, int8_t>,
                "A and B must both be half, bfloat16_t, float or int8_t");
  static_assert(std::is_same_v<Factor, int8_t> ? ::foothill::abi::kIsOneOf<Result, int32_t, half>
                                               : ::foothill::abi::kIsOneOf<Result, float, Factor>,
                "C must be float or the factors' type; for int8_t, int32_t or half");
  static_assert(A::format == CubeFormat::ND && B::format == CubeFormat::ND, "A and B must be ND");

 public:
  void Init(const TCubeTiling* tiling, TPipe* /*pipe*/ = nullptr) {
    ::foothill::abi::SetMatmulTiling("Init", state_, *tiling);
  }

  // A transposed matrix is stored as its transpose. Setting either starts Iterate anew.
  template <template <class> class Tensor>
  void SetTensorA(const Tensor<Factor>& a, bool isTransposed = false) {
    ASSERT(A::isTrans || !isTransposed, "the MatmulType of A does not allow a transpose");
    state_.a = Operand<A>(a, isTransposed);
    state_.Restart();
  }

  template <template <class> class Tensor>
  void SetTensorB(const Tensor<Factor>& b, bool isTransposed = false) {
    ASSERT(B::isTrans || !isTransposed, "the MatmulType of B does not allow a transpose");
    state_.b = Operand<B>(b, isTransposed);
    state_.Restart();
  }

  // One value for each column.
  template <template <class> class Tensor>
  void SetBias(const Tensor<typename Bias::T>& bias) {
    static_assert(std::is_same_v<Factor, int8_t> ? std::is_same_v<typename Bias::T, int32_t>
                                                 : ::foothill::abi::kIsOneOf<typename Bias::T, float, Factor>,
                  "the bias must be float or the factors' type; for int8_t, int32_t");
    state_.bias = Operand<Bias>(bias);
  }
  void DisableBias() { state_.bias.data = nullptr; }
  void ClearBias() { DisableBias(); }

  // The shape of this core's product. -1 keeps an extent.
  void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
  void SetTail(int m = -1, int n = -1, int k = -1) {
    if (m != -1) state_.m = m;
    if (n != -1) state_.n = n;
    if (k != -1) state_.k = k;
    state_.Restart();
  }

  // The shapes of the whole matrices, which give the distances between rows. `kc` is that of C, if it is not
  // n.
  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
  void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) {
    state_.whole_m = m;
    state_.whole_n = n;
    state_.whole_ka = ka;
    state_.whole_kb = kb;
    state_.result_pitch = kc;
  }

  void SetHF32(bool isEnabled = false, int32_t /*roundingMode*/ = 0) { state_.rounds_to_hf32 = isEnabled; }

  // The low half has the bits of the float that int32 sums are multiplied by.
  void SetQuantScalar(uint64_t bits) {
    static_assert(std::is_same_v<Factor, int8_t> && std::is_same_v<Result, half>,
                  "only a half result of int8_t factors is scaled");
    const auto low = static_cast<uint32_t>(bits);
    __builtin_memcpy(&state_.scale, &low, sizeof(low));
    state_.has_scale = true;
  }

  // Scratch of a device, which is not touched here.
  void SetLocalWorkspace(const LocalTensor<uint8_t>& /*scratch*/) {}
  template <class T>
  void SetWorkspace(const GlobalTensor<T>& /*scratch*/) {}
  template <class T>
  void SetWorkspace(__gm__ const T* /*scratch*/, int /*size*/) {}

  // All of this core's product. enAtomic is 1 to add to C, 2 for the maximum and 3 for the minimum. Without
  // kSync a device returns at once, and WaitIterateAll waits if waitIterateAll was set.
  template <bool kSync = true, template <class> class Tensor>
  void IterateAll(const Tensor<Result>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  bool waitIterateAll = false) {
    ASSERT(!enSequentialWrite, "IterateAll writes C in rows only");
    ::foothill::abi::MultiplyAll(state_, Operand<C>(c), enAtomic, kSync, waitIterateAll);
  }
  void WaitIterateAll() { ::foothill::abi::WaitForMatmul("WaitIterateAll", state_, true); }

  // The next base block, or false if there is none. enPartialSum adds to the block before. Without kSync one
  // call stands for all blocks, and each GetTensorC gets the next.
  template <bool kSync = true>
  bool Iterate(bool enPartialSum = false) {
    return ::foothill::abi::MultiplyNextTile(state_, enPartialSum, kSync);
  }

  // The block goes to its place in C, or with enSequentialWrite, densely to the start.
  template <bool kSync = true, template <class> class Tensor>
  void GetTensorC(const Tensor<Result>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false) {
    ::foothill::abi::FetchTile(state_, Operand<C>(c), enAtomic, enSequentialWrite);
  }

  void End() { ::foothill::abi::WaitForMatmul("End", state_, false); }

  ::foothill::abi::MatmulState& state() { return state_; }

 private:
  template <class Type, class T>
  static ::foothill::abi::MatmulOperand Operand(const GlobalTensor<T>& tensor, bool is_transposed = false) {
    static_assert(Type::pos == TPosition::GM, "the MatmulType is local, but the tensor is global");
    return {::foothill::abi::TypeOf<T>(), tensor.place().data, tensor.place().base, false, is_transposed};
  }

  template <class Type, class T>
  static ::foothill::abi::MatmulOperand Operand(const LocalTensor<T>& tensor, bool is_transposed = false) {
    static_assert(Type::pos != TPosition::GM, "the MatmulType is global, but the tensor is local");
    return {::foothill::abi::TypeOf<T>(), tensor.place().data, tensor.place().end, true, is_transposed};
  }

  ::foothill::abi::MatmulState state_ = {{::foothill::abi::TypeOf<Factor>()},
                                         {::foothill::abi::TypeOf<Factor>()},
                                         {::foothill::abi::TypeOf<Result>()},
                                         C::format == CubeFormat::ND_ALIGN};
};

}  // namespace AscendC

namespace matmul {
using AscendC::Matmul;
using AscendC::MatmulType;
}  // namespace matmul

namespace foothill::abi {

inline void InitMatmuls() {}

// Each object may be followed by its tiling.
template <class Object, class... Rest>
auto InitMatmuls(Object& object, Rest&&... rest) -> decltype(object.state(), void());

template <class Object, class Next, class... Rest>
void InitFirstMatmul(Object& object, Next&& next, Rest&&... rest) {
  if constexpr (std::is_convertible_v<Next, const TCubeTiling*>) {
    if (const TCubeTiling* tiling = next) SetMatmulTiling("REGIST_MATMUL_OBJ", object.state(), *tiling);
    InitMatmuls(rest...);
  } else {
    InitMatmuls(next, rest...);
  }
}

template <class Object, class... Rest>
auto InitMatmuls([[maybe_unused]] Object& object, Rest&&... rest) -> decltype(object.state(), void()) {
  if constexpr (sizeof...(rest) > 0) InitFirstMatmul(object, rest...);
}

// Returns whether this core only serves the others, and so is done.
template <class... ObjectsAndTilings>
bool RegisterMatmuls(bool is_cube_only, AscendC::TPipe* /*pipe*/, const void* /*workspace*/,
                     ObjectsAndTilings&&... rest) {
  DeclareTask("REGIST_MATMUL_OBJ", is_cube_only ? TaskType::kCubeOnly : TaskType::kMatmulClients,
              /*is_default=*/true);
  InitMatmuls(rest...);
  return !is_cube_only && IsCubeCore();
}

}  // namespace foothill::abi

#ifdef ASCENDC_CUBE_ONLY
#define FOOTHILL_IS_CUBE_ONLY true
#else
#define FOOTHILL_IS_CUBE_ONLY false
#endif

// Makes each block a cube core that multiplies for its vector cores, which run the rest of the function. With
// ASCENDC_CUBE_ONLY the cube core runs it.
#define REGIST_MATMUL_OBJ(...)                                                        \
  do {                                                                                \
    if (::foothill::abi::RegisterMatmuls(FOOTHILL_IS_CUBE_ONLY, __VA_ARGS__)) return; \
  } while (false)
