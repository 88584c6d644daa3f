// Makes the TCubeTiling of a Matmul. The setters return 0. GetTiling returns -1, and logs why, if there is
// none.
#pragma once

#include <numeric>

#include "library_tiling.h"

namespace matmul_tiling {

enum class TPosition { GM, VECIN, VECOUT, VECCALC, LCM = VECCALC, A1, B1, A2, B2, C1, C2, CO1, CO2, TSCM };
enum class CubeFormat { ND, ND_ALIGN, NZ, VECTOR };
enum class DataType {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_INT4 = 29
};
// Whether Iterate goes down the rows first, or across the columns.
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class DequantType { SCALAR, TENSOR };
enum class MatrixMadType { NORMAL, HF32 };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };

struct MatmulConfigParams {
  int32_t mmConfigType = 1;
  bool enableL1CacheUB = false;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  MatrixTraverse traverse = MatrixTraverse::NOSET;
  bool enVecND2NZ = false;
};

// A chip's sizes, in bytes.
struct PlatformInfo {
  platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

// What a tiling takes of each memory, in bytes.
struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

class MatmulApiTilingBase {
 public:
  int32_t SetAType(TPosition /*position*/, CubeFormat format, DataType dtype, bool isTransposed = false) {
    has_strips_down_ = format == CubeFormat::NZ && isTransposed;
    return Set(a_, dtype);
  }
  int32_t SetBType(TPosition /*position*/, CubeFormat format, DataType dtype, bool isTransposed = false) {
    has_strips_across_ = format == CubeFormat::NZ && !isTransposed;
    return Set(b_, dtype);
  }
  int32_t SetCType(TPosition position, CubeFormat /*format*/, DataType dtype) {
    is_c_local_ = position != TPosition::GM;
    return Set(c_, dtype);
  }
  int32_t SetBiasType(TPosition /*position*/, CubeFormat /*format*/, DataType /*dtype*/) { return 0; }
  int32_t SetBias(bool hasBias = false) { return Set(has_bias_, hasBias); }
  int32_t EnableBias(bool hasBias = false) { return SetBias(hasBias); }

  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(given_shape_, {m, n, k}); }
  // The whole matrices, of which the shape is a part.
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    whole_kb_ = kb;
    return Set(whole_, {m, n, ka});
  }

  // The base block; -1 leaves an extent open.
  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return Set(base_, {m, n, k}); }
  int32_t SetTraverse(MatrixTraverse order) { return Set(order_, order); }
  // Bytes that the Matmul may use; -1 is all.
  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t /*biasTable*/ = -1) {
    l1_ = l1;
    l0c_ = l0c;
    return Set(ub_, ub);
  }

  int32_t SetDoubleBuffer(bool a, bool b, bool /*c*/, bool /*bias*/, bool /*toNz*/ = true,
                          bool /*toNd*/ = true) {
    return Set(has_double_buffers_, a && b);
  }
  // The most and the least of each extent of the base block. Only the most is kept to.
  int32_t SetSplitRange(int32_t m = -1, int32_t n = -1, int32_t k = -1, int32_t /*leastM*/ = -1,
                        int32_t /*leastN*/ = -1, int32_t /*leastK*/ = -1) {
    return Set(largest_base_, {m, n, k});
  }

  // These change nothing here: it is the kernel that chooses.
  int32_t SetDequantType(DequantType /*type*/) { return 0; }
  int32_t SetMadType(MatrixMadType /*type*/) { return 0; }
  void SetMatmulConfigParams(int32_t /*configType*/ = 1, bool /*cachesInL1*/ = false,
                             ScheduleType /*schedule*/ = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse order = MatrixTraverse::NOSET,
                             bool /*convertsByVector*/ = false) {
    if (order != MatrixTraverse::NOSET) SetTraverse(order);
  }
  void SetMatmulConfigParams(const MatmulConfigParams& params) {
    SetMatmulConfigParams(1, false, params.scheduleType, params.traverse);
  }

  // The axes of batches. A matrix is S x D.
#define FOOTHILL_LAYOUT(X, S, D)                                                  \
  int32_t Set##X##Layout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) { \
    batches_.X##LayoutInfoB = b;                                                  \
    batches_.X##LayoutInfo##S = s;                                                \
    batches_.X##LayoutInfoN = n;                                                  \
    batches_.X##LayoutInfoG = g;                                                  \
    return Set(batches_.X##LayoutInfo##D, d);                                     \
  }
  FOOTHILL_LAYOUT(A, S, D)
  FOOTHILL_LAYOUT(B, S, D)
  FOOTHILL_LAYOUT(C, S1, S2)
#undef FOOTHILL_LAYOUT
  int32_t SetBatchNum(int32_t count) { return Set(batches_.BatchNum, count); }
  int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
    SetALayout(batchA, m, 1, 1, k);
    SetBLayout(batchB, n, 1, 1, k);
    SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
    return SetBatchNum(std::max(batchA, batchB));
  }

  // Of the last GetTiling.
  int32_t GetBaseM() const { return made_.baseM; }
  int32_t GetBaseN() const { return made_.baseN; }
  int32_t GetBaseK() const { return made_.baseK; }

  int64_t GetTiling(FOOTHILL_TILING(TCubeTiling) tiling) {
    if (const char* problem = Make()) {
      FOOTHILL_LOG(kError, "Matmul", "there is no tiling for %d x %d x %d: %s", shape_.m, shape_.n, shape_.k,
                   problem);
      return -1;
    }
    tiling.Set(made_);
    return 0;
  }

 protected:
  struct Extents {
    int32_t m = -1;
    int32_t n = -1;
    int32_t k = -1;
  };

  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform) : platform_(platform) {}
  explicit MatmulApiTilingBase(const PlatformInfo& sizes) : platform_(PlatformOf(sizes)) {}

  template <class T>
  static int32_t Set(T& setting, const T& value) {
    setting = value;
    return 0;
  }

  static int64_t Pieces(int64_t length, int64_t piece) { return (length + piece - 1) / piece; }

  platform_ascendc::PlatformAscendC platform_;
  Extents given_shape_;
  Extents shape_;  // of the last GetTiling
  Extents single_;
  Extents share_unit_;
  int32_t cores_ = 1;
  AscendC::tiling::TCubeTiling made_;

 private:
  using Memory = platform_ascendc::CoreMemType;
  static constexpr int32_t kFractal = 16;

  static int64_t BitsOf(DataType dtype) {
    return dtype == DataType::DT_INT4                                   ? 4
           : dtype == DataType::DT_INT8 || dtype == DataType::DT_UINT8  ? 8
           : dtype == DataType::DT_FLOAT || dtype == DataType::DT_INT32 ? 32
                                                                        : 16;
  }

  static platform_ascendc::PlatformAscendC PlatformOf(const PlatformInfo& sizes) {
    const fe::PlatFormInfos platform = {
        sizes.socVersion,
        1,
        1,
        {sizes.l0ASize, sizes.l0BSize, sizes.l0CSize, sizes.l1Size, 0, sizes.ubSize, 0}};
    return platform_ascendc::PlatformAscendC(&platform);
  }

  // A core's part of an NZ operand must start a strip.
  int64_t UnitOf(bool has_strips, int32_t given) const {
    return std::max<int64_t>({kFractal, has_strips ? 256 / BitsOf(a_) : 0, given});
  }

  int64_t Room(Memory memory, int32_t allowed = -1) const {
    uint64_t bytes = 0;
    platform_.GetCoreMemSize(memory, bytes);
    return std::min<int64_t>(static_cast<int64_t>(bytes), allowed >= 0 ? allowed : INT32_MAX);
  }

  const char* Make() {
    shape_ = given_shape_.m == -1 ? whole_ : given_shape_;
    const Extents whole = whole_.m == -1 ? shape_ : whole_;
    if (shape_.m < 1 || shape_.n < 1 || shape_.k < 1 || whole.m < 1 || whole.n < 1 || whole.k < 1)
      return "each extent of SetShape and SetOrgShape must be at least 1";
    const DataType factors[] = {DataType::DT_FLOAT16, DataType::DT_BF16, DataType::DT_FLOAT,
                                DataType::DT_INT8, DataType::DT_INT4};
    if (a_ != b_ || std::count(std::begin(factors), std::end(factors), a_) == 0)
      return "A and B must both be float16, bfloat16, float, int8 or int4";
    if (cores_ < 1 || cores_ > 65535) return "SetDim takes 1 to 65535 cores";
    if (single_.k > 0 && single_.k < shape_.k) return "K cannot be split among cores";
    if ((base_.m > 0 && base_.m % kFractal != 0) || (base_.n > 0 && base_.n % kFractal != 0))
      return "SetFixSplit takes multiples of 16";
    made_ = batches_;
    made_.M = whole.m;
    made_.N = whole.n;
    made_.Ka = whole.k;
    made_.Kb = whole_kb_ > 0 ? whole_kb_ : whole.k;
    made_.isBias = has_bias_ ? 1 : 0;
    made_.iterateOrder = order_ == MatrixTraverse::FIRSTN ? 1 : 0;
    made_.stepM = made_.stepN = made_.stepKa = made_.stepKb = made_.dbL0C = 1;
    made_.batchM = made_.batchN = made_.singleBatchM = made_.singleBatchN = 1;
    ShareAmongCores();
    return ChooseBaseBlock() ? nullptr
                             : "no base block fits L0A, L0B, L0C, L1 and the Unified Buffer; see SetFixSplit "
                               "and SetBufferSpace";
  }

  // The least work for the busiest core, where loading a row or a column costs as much as 64 results. Many
  // kernels count on equal shares, so those are worth half as much work again.
  void ShareAmongCores() {
    const auto share = [](int64_t length, int64_t parts, int32_t fixed, int32_t base, int64_t least_unit) {
      const int64_t unit = std::lcm<int64_t>(base > 0 ? base : 1, least_unit);
      return std::min(length, fixed > 0 ? fixed : Pieces(Pieces(length, parts), unit) * unit);
    };
    double least = 0;
    const auto consider = [&](int64_t m, int64_t n) {
      const int64_t used = Pieces(shape_.m, m) * Pieces(shape_.n, n);
      const bool divides = shape_.m % m == 0 && shape_.n % n == 0;
      const double cost =
          (static_cast<double>(m * n) + 64.0 * static_cast<double>(m + n)) * (divides ? 1 : 1.5);
      if (used > cores_ || (least > 0 && cost >= least)) return;
      least = cost;
      made_.usedCoreNum = static_cast<int32_t>(used);
      made_.singleCoreM = static_cast<int32_t>(m);
      made_.singleCoreN = static_cast<int32_t>(n);
    };
    for (int64_t down = 1; down <= cores_; ++down) {
      for (int64_t across = cores_ / down; across >= 1; --across)
        consider(share(shape_.m, down, single_.m, base_.m, UnitOf(has_strips_down_, share_unit_.m)),
                 share(shape_.n, across, single_.n, base_.n, UnitOf(has_strips_across_, share_unit_.n)));
    }
    made_.singleCoreK = shape_.k;
    if (least > 0) return;
    // SetSingleShape has made more shares than there are cores, as kernels do whose cores take shares in
    // turn.
    made_.usedCoreNum = cores_;
    made_.singleCoreM = single_.m > 0 ? std::min(single_.m, shape_.m) : shape_.m;
    made_.singleCoreN = single_.n > 0 ? std::min(single_.n, shape_.n) : shape_.n;
  }

  // From 128 x 256 down, with double buffers if they fit.
  bool ChooseBaseBlock() {
    const auto start = [](int32_t fixed, int64_t length, int64_t largest, int32_t given) {
      if (given >= kFractal) largest = std::min<int64_t>(largest, given / kFractal * kFractal);
      return fixed > 0 ? fixed : std::min(largest, Pieces(length, kFractal) * kFractal);
    };
    int64_t m = start(base_.m, made_.singleCoreM, 128, largest_base_.m);
    int64_t n = start(base_.n, made_.singleCoreN, 256, largest_base_.n);
    while (!(has_double_buffers_ && TryBaseBlock(m, n, 2)) && !TryBaseBlock(m, n, 1)) {
      const bool may_halve_m = base_.m <= 0 && m > kFractal;
      const bool may_halve_n = base_.n <= 0 && n > kFractal;
      if (!may_halve_m && !may_halve_n) return false;
      int64_t& longer = may_halve_n && (n >= m || !may_halve_m) ? n : m;
      longer = Pieces(longer / 2, kFractal) * kFractal;
    }
    return true;
  }

  bool TryBaseBlock(int64_t m, int64_t n, int32_t buffers) {
    const int64_t unit = 256 / BitsOf(a_);
    const int64_t deepest =
        std::min({Room(Memory::L0_A) / m, Room(Memory::L0_B) / n, Room(Memory::L1, l1_) / (m + n)}) /
        buffers * 8 / BitsOf(a_);
    const int64_t wanted = largest_base_.k >= unit ? std::min<int64_t>(deepest, largest_base_.k) : deepest;
    const int64_t k = base_.k > 0 ? base_.k : std::min(wanted / unit, Pieces(shape_.k, unit)) * unit;
    if (k < 1 || k > deepest || m * n > Room(Memory::L0_C, l0c_) / 4 ||
        (is_c_local_ && m * n > Room(Memory::UB, ub_) * 8 / BitsOf(c_)))
      return false;
    made_.baseM = static_cast<int32_t>(m);
    made_.baseN = static_cast<int32_t>(n);
    made_.baseK = static_cast<int32_t>(k);
    made_.depthA1 = made_.depthB1 = made_.dbL0A = made_.dbL0B = buffers;
    made_.shareL1Size = static_cast<int32_t>((m + n) * k * buffers * BitsOf(a_) / 8);
    made_.shareL0CSize = static_cast<int32_t>(4 * m * n);
    return true;
  }

  DataType a_ = DataType::DT_FLOAT16;
  DataType b_ = DataType::DT_FLOAT16;
  DataType c_ = DataType::DT_FLOAT;
  bool is_c_local_ = false;
  bool has_bias_ = false;
  bool has_strips_down_ = false;
  bool has_strips_across_ = false;
  bool has_double_buffers_ = true;
  AscendC::tiling::TCubeTiling batches_;
  Extents largest_base_;
  Extents whole_;
  int32_t whole_kb_ = -1;
  Extents base_;
  MatrixTraverse order_ = MatrixTraverse::NOSET;
  int32_t l1_ = -1;
  int32_t l0c_ = -1;
  int32_t ub_ = -1;
};

// For one core, which multiplies the whole shape.
class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  explicit MatmulApiTiling(
      const platform_ascendc::PlatformAscendC& platform = platform_ascendc::PlatformAscendC(nullptr))
      : MatmulApiTilingBase(platform) {}
  explicit MatmulApiTiling(const PlatformInfo& sizes) : MatmulApiTilingBase(sizes) {}
};

// The same, for one product of a batch.
class BatchMatmulTiling : public MatmulApiTiling {
 public:
  using MatmulApiTiling::MatmulApiTiling;
};

// Cuts the shape into rectangles of singleCoreM x singleCoreN, one for each of usedCoreNum cores.
class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  explicit MultiCoreMatmulTiling(
      const platform_ascendc::PlatformAscendC& platform = platform_ascendc::PlatformAscendC(nullptr))
      : MatmulApiTilingBase(platform) {}
  explicit MultiCoreMatmulTiling(const PlatformInfo& sizes) : MatmulApiTilingBase(sizes) {}

  // Shares are then multiples of these.
  int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return Set(share_unit_, {m, n, k}); }
  // It allows what this tiler never does.
  void EnableMultiCoreSplitK(bool /*isAllowed*/) {}
  int32_t SetDim(int32_t cores) { return Set(cores_, cores); }
  // -1 leaves an extent open.
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return Set(single_, {m, n, k}); }

  // These two are of the last GetTiling, and return -1 without one.
  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    m = made_.singleCoreM;
    n = made_.singleCoreN;
    k = made_.singleCoreK;
    return made_.baseM > 0 ? 0 : -1;
  }

  int32_t GetCoreNum(int32_t& cores, int32_t& down, int32_t& across) const {
    if (made_.baseM == 0) return -1;
    cores = made_.usedCoreNum;
    down = static_cast<int32_t>(Pieces(shape_.m, made_.singleCoreM));
    across = static_cast<int32_t>(Pieces(shape_.n, made_.singleCoreN));
    return 0;
  }
};

}  // namespace matmul_tiling

inline int32_t MatmulGetTmpBufSize(const optiling::TCubeTiling& tiling,
                                   matmul_tiling::SysTilingTempBufSize& sizes) {
  sizes = {tiling.get_shareUbSize(), tiling.get_shareL1Size(), tiling.get_shareL0CSize()};
  return 0;
}
inline int32_t MultiCoreMatmulGetTmpBufSize(const optiling::TCubeTiling& tiling,
                                            matmul_tiling::SysTilingTempBufSize& sizes) {
  return MatmulGetTmpBufSize(tiling, sizes);
}
inline int32_t BatchMatmulGetTmpBufSize(const optiling::TCubeTiling& tiling,
                                        matmul_tiling::SysTilingTempBufSize& sizes) {
  return MatmulGetTmpBufSize(tiling, sizes);
}
