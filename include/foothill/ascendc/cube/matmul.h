// The Matmul object: C = A @ B + bias on the cube unit.
#pragma once

#include <utility>

#include "../debug.h"
#include "../pipe.h"
#include "../scalar.h"
#include "matmul_abi.h"
#include "matmul_config.h"

// A kernel's own MatmulConfig is private to its file, which g++ holds against each class that has such a
// Matmul.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

namespace AscendC {

using tiling::TCubeTiling;

// The kernel's own ways to bring a base block of A or B into L1, as Nz. Each gets the block's numbers and
// extents, and the values of SetUserDefInfo and SetSelfDefineData.
template <void (*kCopyOut)(const __gm__ void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t) =
              nullptr,
          void (*kCopyA1)(const LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int, uint64_t,
                          uint64_t) = nullptr,
          void (*kCopyB1)(const LocalTensor<int8_t>&, const __gm__ void*, int, int, int, int, uint64_t,
                          uint64_t) = nullptr>
struct MatmulCallBackFunc {
  static constexpr auto DataCopyOutPtr = kCopyOut;
  static constexpr auto CopyA1Ptr = kCopyA1;
  static constexpr auto CopyB1Ptr = kCopyB1;
};

}  // namespace AscendC

namespace foothill::abi {

constexpr MatmulConfig ConfigOf(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ConfigOf(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <auto kPointer>
inline constexpr bool kIsNull = std::is_same_v<std::integral_constant<decltype(kPointer), kPointer>,
                                               std::integral_constant<decltype(kPointer), nullptr>>;

template <auto kCopy>
constexpr BlockLoader LoaderOf() {
  if constexpr (kIsNull<kCopy>) {
    return nullptr;
  } else {
    return [](Local block, const void* matrix, int row, int col, int rows, int cols, uint64_t info,
              uint64_t data) {
      kCopy(AscendC::LocalTensor<int8_t>(block, AscendC::TPosition::A1), matrix, row, col, rows, cols, info,
            data);
    };
  }
}

}  // namespace foothill::abi

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto& kConfig = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
class Matmul {
  using Factor = typename A::T;
  using Result = typename C::T;
  static constexpr MatmulConfig kSettings = ::foothill::abi::ConfigOf(kConfig);
  static constexpr bool kIsWhole = ::foothill::abi::kIsOneOf<Factor, int8_t, int4b_t>;
  static constexpr bool kIsQuantized = sizeof(Result) == 1 || (kIsWhole && !std::is_same_v<Result, int32_t>);
  static_assert(std::is_same_v<Factor, typename B::T> &&
                    (kIsWhole || ::foothill::abi::kIsOneOf<Factor, half, bfloat16_t, float>),
                "A and B must both be half, bfloat16_t, float, int8_t or int4b_t");
  static_assert(::foothill::abi::kIsOneOf<Result, int8_t, uint8_t> ||
                    (kIsWhole ? ::foothill::abi::kIsOneOf<Result, int32_t, half>
                              : ::foothill::abi::kIsOneOf<Result, float, Factor>),
                "C must be float, the factors' type or 8 bits; for integer factors, int32_t, half or 8 bits");
  static_assert(A::format != CubeFormat::ND_ALIGN &&
                    (B::format == CubeFormat::ND || B::format == CubeFormat::NZ) &&
                    C::format != CubeFormat::VECTOR,
                "A must be ND, NZ or VECTOR; B ND or NZ; and C ND, ND_ALIGN or NZ");
  static_assert(!kSettings.intraBlockPartSum && !kSettings.isPartialOutput &&
                    ::foothill::abi::kIsNull<Callbacks::DataCopyOutPtr>,
                "intraBlockPartSum, isPartialOutput and a callback that copies C out are not modelled");

 public:
  using AType = A;
  using BType = B;
  using CType = C;
  using BiasType = Bias;

  Matmul() {
    namespace abi = ::foothill::abi;
    options_ = {{A::format == CubeFormat::NZ, B::format == CubeFormat::NZ, C::format == CubeFormat::NZ},
                {static_cast<abi::BatchLayout>(A::layout), static_cast<abi::BatchLayout>(B::layout),
                 static_cast<abi::BatchLayout>(C::layout)},
                kSettings.isEnableChannelSplit,
                kSettings.isBiasBatch,
                false,
                A::ibShare && B::ibShare,
                {abi::LoaderOf<Callbacks::CopyA1Ptr>(), abi::LoaderOf<Callbacks::CopyB1Ptr>()}};
  }

  // The tiling may be null if the configuration is a MatmulApiStaticTiling.
  void Init(const TCubeTiling* tiling, TPipe* /*pipe*/ = nullptr) { Start("Init", tiling); }
  void SetSubBlockIdx(uint8_t /*index*/) {}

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
    static_assert(kIsWhole ? std::is_same_v<typename Bias::T, int32_t>
                           : ::foothill::abi::kIsOneOf<typename Bias::T, float, Factor>,
                  "the bias must be float or the factors' type; for integer factors, int32_t");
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

  // A parameter as that of Fixpipe, for all columns or for each.
  void SetQuantScalar(uint64_t parameter) {
    static_assert(kIsQuantized, "only a result of 8 bits, or a half result of integer factors, is scaled");
    options_.quant_scalar = parameter;
    options_.quant_table = {};
    state_.has_scale = true;
  }
  void SetQuantVector(const GlobalTensor<uint64_t>& parameters) {
    SetQuantScalar(0);
    ASSERT(parameters.GetPhyAddr() != nullptr, "SetQuantVector is given a tensor without memory");
    options_.quant_table = parameters.place();
  }

  // For the callbacks.
  void SetUserDefInfo(uint64_t value) { options_.user_info = value; }
  void SetSelfDefineData(uint64_t value) { options_.user_data = value; }

  // Scratch of a device, which is not touched here.
  void SetLocalWorkspace(const LocalTensor<uint8_t>& /*scratch*/) {}
  // Where the calls that take no C put it.
  template <class T>
  void SetWorkspace(const GlobalTensor<T>& scratch) {
    options_.workspace = scratch.place();
  }
  template <class T>
  void SetWorkspace(__gm__ const T* scratch, int /*size*/) {
    auto* const bytes = reinterpret_cast<uint8_t*>(const_cast<T*>(scratch));
    options_.workspace = {bytes, bytes};
  }

  // All of this core's product. enAtomic is 1 to add to C, 2 for the maximum and 3 for the minimum.
  // enSequentialWrite puts the base blocks one after the other. Without kSync a device returns at once, and
  // WaitIterateAll waits if waitIterateAll was set. With fakeMsg it multiplies nothing.
  template <bool kSync = true, template <class> class Tensor>
  void IterateAll(const Tensor<Result>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  bool waitIterateAll = false, bool fakeMsg = false) {
    const int32_t rows = std::exchange(state_.m, fakeMsg ? 0 : state_.m);
    ::foothill::abi::MultiplyAll(state_, options_, ResultAt(c),
                                 {enAtomic, kSync, waitIterateAll, enSequentialWrite});
    state_.m = rows;
  }
  void WaitIterateAll() { ::foothill::abi::WaitForMatmul("WaitIterateAll", state_, options_, true); }

  // The next base block, or false if there is none. enPartialSum adds to the block before. Without kSync one
  // call stands for all blocks, and each GetTensorC gets the next.
  template <bool kSync = true>
  bool Iterate(bool enPartialSum = false) {
    next_in_workspace_ = 0;
    return ::foothill::abi::MultiplyNextTile(state_, options_, enPartialSum, kSync);
  }

  // The block goes to its place in C, or with enSequentialWrite, densely to the start.
  template <bool kSync = true, template <class> class Tensor>
  void GetTensorC(const Tensor<Result>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false) {
    ::foothill::abi::FetchTile(state_, options_, ResultAt(c), enAtomic, enSequentialWrite);
  }

  // The next block, dense, in the workspace.
  template <bool kSync = true>
  GlobalTensor<Result> GetTensorC(uint8_t enAtomic = 0, bool /*enSequentialWrite*/ = false) {
    const GlobalTensor<Result> block = NextInWorkspace(uint64_t{1} * state_.base_m * state_.base_n);
    GetTensorC(block, enAtomic, true);
    return block;
  }

  // Products of the single shape. The smaller count divides the larger, and its matrices are each used so
  // many times in a row. The strides count elements, and 0 is that of the layout.
  template <bool kSync = true, bool kWillBeAwaited = false, template <class> class Tensor>
  void IterateBatch(const Tensor<Result>& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                    uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0,
                    bool enPartialSum = false, uint8_t enAtomic = 0) {
    ASSERT(!enPartialSum, "IterateBatch has no partial sums here");
    ::foothill::abi::MultiplyBatches(
        "IterateBatch", state_, options_, ResultAt(c),
        {{batchA, batchB}, 0, {matrixStrideA, matrixStrideB, matrixStrideC}, enSequentialWrite},
        {enAtomic, kSync, kWillBeAwaited, false});
  }
  void WaitIterateBatch() { ::foothill::abi::WaitForMatmul("WaitIterateBatch", state_, options_, true); }

  // As batchLoop of those, into the workspace.
  template <bool kSync = true, bool kWillBeAwaited = false>
  void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                     uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0) {
    static_assert(kSettings.isNBatch, "IterateNBatch needs a configuration with isNBatch");
    next_in_workspace_ = 0;
    for (uint32_t loop = 0; loop < batchLoop; ++loop) {
      ::foothill::abi::MultiplyBatches(
          "IterateNBatch", state_, options_, ResultAt(NextInWorkspace(0)),
          {{batchA, batchB}, loop, {matrixStrideA, matrixStrideB, matrixStrideC}, enSequentialWrite},
          {0, kSync, kWillBeAwaited && loop + 1 == batchLoop, false});
    }
  }

  // The dense results of that call's next loop.
  template <bool kSync = true>
  GlobalTensor<Result> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool /*enSequentialWrite*/ = false) {
    ::foothill::abi::WaitForMatmul("GetBatchTensorC", state_, options_, false);
    return NextInWorkspace(uint64_t{batchA > batchB ? batchA : batchB} * state_.m * state_.n);
  }

  void End() { ::foothill::abi::WaitForMatmul("End", state_, options_, false); }

  // For REGIST_MATMUL_OBJ.
  ::foothill::abi::MatmulState& state() { return state_; }
  void Start(const char* name, const TCubeTiling* tiling) {
    if (tiling != nullptr) options_.tiling = *tiling;
    if constexpr (std::is_base_of_v<TCubeTiling, std::decay_t<decltype(kConfig)>>) {
      if (tiling == nullptr) options_.tiling = kConfig;
      if (kConfig.baseM > 0) {
        options_.tiling.baseM = kConfig.baseM;
        options_.tiling.baseN = kConfig.baseN;
        options_.tiling.baseK = kConfig.baseK;
        options_.tiling.depthA1 = options_.tiling.depthB1 = 1;
        options_.tiling.dbL0A = options_.tiling.dbL0B = options_.tiling.dbL0C = 1;
      }
    } else if (tiling == nullptr) {
      return;
    }
    ::foothill::abi::ApplyTiling(name, state_, options_);
  }

 protected:
  ::foothill::abi::MatmulOptions options_;

 private:
  template <class Type, template <class> class Tensor, class T>
  static ::foothill::abi::MatmulOperand Operand(const Tensor<T>& tensor, bool is_transposed = false) {
    static_assert((Type::pos == TPosition::GM) == std::is_same_v<Tensor<T>, GlobalTensor<T>>,
                  "the tensor must be global if its MatmulType is, and else local");
    const ::foothill::abi::Place place = tensor.place();
    return {::foothill::abi::TypeOf<T>(), place.data, place.anchor, place.is_local, is_transposed};
  }

  // Any C may go to global memory.
  static ::foothill::abi::MatmulOperand ResultAt(const GlobalTensor<Result>& c) {
    return Operand<MatmulType<TPosition::GM, CubeFormat::ND, Result>>(c);
  }
  static ::foothill::abi::MatmulOperand ResultAt(const LocalTensor<Result>& c) { return Operand<C>(c); }

  GlobalTensor<Result> NextInWorkspace(uint64_t count) {
    ASSERT(options_.workspace.data != nullptr, "this call needs SetWorkspace first");
    GlobalTensor<Result> whole;
    whole.SetGlobalBuffer(reinterpret_cast<Result*>(options_.workspace.data));
    return whole[std::exchange(next_in_workspace_, next_in_workspace_ + count)];
  }

  ::foothill::abi::MatmulState state_ = {{::foothill::abi::TypeOf<Factor>()},
                                         {::foothill::abi::TypeOf<Factor>()},
                                         {::foothill::abi::TypeOf<Result>()},
                                         C::format == CubeFormat::ND_ALIGN};
  uint64_t next_in_workspace_ = 0;
};

// The same for a cube core that multiplies for itself. It needs Init, and no REGIST_MATMUL_OBJ.
template <class A, class B, class C, class Bias = C, const auto& kConfig = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
class MatmulImpl : public Matmul<A, B, C, Bias, kConfig, Callbacks> {
 public:
  MatmulImpl() { this->options_.is_direct = true; }
};

// In brackets, since kernels have macros of these names. As DivCeil, each gives way to a kernel's own.
constexpr uint32_t(CeilDiv)(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return DivCeil(a, b);
}
constexpr uint32_t(CeilAlign)(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return AlignUp(a, b);
}

}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}

namespace foothill::abi {

inline void InitMatmuls() {}

// Each object may be followed by its tiling.
template <class Object, class... Rest>
auto InitMatmuls(Object& object, Rest&&... rest) -> decltype(object.state(), void());

template <class Object, class Next, class... Rest>
void InitFirstMatmul(Object& object, Next&& next, Rest&&... rest) {
  if constexpr (std::is_convertible_v<Next, const AscendC::tiling::TCubeTiling*>) {
    object.Start("REGIST_MATMUL_OBJ", next);
    InitMatmuls(rest...);
  } else {
    object.Start("REGIST_MATMUL_OBJ", nullptr);
    InitMatmuls(next, rest...);
  }
}

template <class Object, class... Rest>
auto InitMatmuls(Object& object, Rest&&... rest) -> decltype(object.state(), void()) {
  if constexpr (sizeof...(rest) > 0) {
    InitFirstMatmul(object, rest...);
  } else {
    object.Start("REGIST_MATMUL_OBJ", nullptr);
  }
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
