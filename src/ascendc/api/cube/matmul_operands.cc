#include "ascendc/api/cube/matmul_operands.h"

#include "ascendc/cube_product.h"
#include "base/types/overlap.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::ascendc {
namespace {

// It keeps every offset within 64 bits.
constexpr int32_t kLargestMatmulExtent = 1 << 28;

abi::Place PlaceOf(const abi::MatmulOperand& operand) {
  return operand.is_local ? abi::Place(abi::Local{operand.data, operand.anchor})
                          : abi::Place(abi::Global{operand.data, operand.anchor});
}

FractalLayout StripsOf(int64_t width, int64_t rows) {
  return FractalLayout::Nz(width, RoundUp(rows, kFractalRows) * width);
}

// The whole matrix has `whole_rows` rows, which are `pitch` elements long.
StoredMatrix MatrixOf(Core& core, const char* role, const abi::MatmulOperand& operand, int64_t rows,
                      int64_t cols, int64_t whole_rows, int64_t pitch, int64_t strip_width) {
  if (operand.data == nullptr) core.Fault("{} is null, or has not been set", role);
  if (strip_width != 0) {
    if (rows > RoundUp(whole_rows, kFractalRows))
      core.Fault("{} has {} rows, but its original shape has {}; see SetOrgShape", role, rows, whole_rows);
    return {role, PlaceOf(operand), operand.type, StripsOf(strip_width, whole_rows), rows, cols};
  }
  if (rows > 1 && cols > pitch)
    core.Fault("the rows of {} have {} elements, but its original shape has them {} apart; see SetOrgShape",
               role, cols, pitch);
  if (rows > 1 && operand.type == abi::Type::kInt4 && pitch % 2 != 0)
    core.Fault(Mistake::kMisaligned,
               "the rows of {} are {} elements apart, but those of int4b_t must start a byte", role, pitch);
  return {role,         PlaceOf(operand),
          operand.type, FractalLayout::Rows(std::max<int64_t>(pitch, 0) * BitsOf(operand.type) / 8),
          rows,         cols};
}

}  // namespace

MatmulCall::MatmulCall(const char* name, const abi::MatmulState& object, const abi::MatmulOptions& settings)
    : core(Core::Executing(name)), state(object), options(settings) {
  if (state.base_m == 0) core.Fault("the Matmul has no tiling: pass one to REGIST_MATMUL_OBJ or Init");
  if (std::min({state.m, state.n, state.k}) < 0 ||
      std::max({state.m, state.n, state.k}) > kLargestMatmulExtent)
    core.Fault("the shape is {} x {} x {}, but each extent must be from 0 to {}", state.m, state.n, state.k,
               kLargestMatmulExtent);
}

DType MatmulCall::SumType() const { return SumTypeOf(DTypeOf(state.a.type)); }

// Most kernels that reach past a matrix have counted on another split.
void MatmulCall::CheckWithAdvice(const StoredMatrix& matrix, bool writes) const {
  const AscendC::tiling::TCubeTiling& tiling = options.tiling;
  const auto advice = [&] {
    std::string own = Format("; this core multiplies {} x {} x {}", state.m, state.n, state.k);
    if (tiling.baseM == 0) return own;
    return Format(
        "{}, and the tiling splits {} x {} among {} cores (usedCoreNum) in shares of {} x {}; a share at "
        "the edge needs SetTail",
        own, tiling.M, tiling.N, tiling.usedCoreNum, tiling.singleCoreM, tiling.singleCoreN);
  };
  core.WithAdvice(advice, [&] { matrix.Check(core, writes); });
}

// One in L1 has just this core's shape.
StoredMatrix MatmulCall::Factor(int index) const {
  const abi::MatmulOperand& operand = index == 0 ? state.a : state.b;
  const char* const role = index == 0 ? "A" : "B";
  auto [rows, cols] = index == 0 ? std::pair(state.m, state.k) : std::pair(state.k, state.n);
  auto [whole_rows, pitch] =
      index == 0 ? std::pair(state.whole_m, state.whole_ka) : std::pair(state.whole_kb, state.whole_n);
  if (operand.is_local && operand.data != nullptr &&
      core.MemoryOf(role, {operand.data, operand.anchor}, {abi::Memory::kUnified, abi::Memory::kL1}).kind ==
          abi::Memory::kL1 &&
      options.is_nz[index])
    std::tie(whole_rows, pitch) = std::pair(rows, cols);
  if (operand.is_transposed) {
    std::swap(rows, cols);
    std::swap(whole_rows, pitch);
  }
  return MatrixOf(core, role, operand, rows, cols, whole_rows, pitch, options.is_nz[index] ? kBlockBytes : 0);
}

void MatmulCall::CheckFactors() {
  for (const int index : {0, 1}) {
    if (options.loaders[index] == nullptr) CheckWithAdvice(factors_[index].emplace(Factor(index)), false);
  }
  if (state.bias.data != nullptr)
    CheckWithAdvice(bias_.emplace(MatrixOf(core, "the bias", state.bias, 1, state.n, 1, 0, 0)), false);
}

StoredMatrix MatmulCall::Result(const abi::MatmulOperand& result, const Tile& tile, bool is_packed) const {
  const Tile held = is_packed ? Tile{0, tile.rows, 0, tile.cols} : tile;
  const bool is_own = is_packed || result.is_local;
  const int64_t own_cols = is_packed ? tile.cols : state.n;
  const int64_t pitch = !is_own ? (state.result_pitch > 0 ? state.result_pitch : state.whole_n)
                        : state.pads_result_rows ? RoundUp(own_cols, ElementsPerBlock(result.type))
                                                 : own_cols;
  const int64_t strip_width =
      options.splits_channels ? kBlockBytes : std::max(kBlockBytes, kFractalRows * BitsOf(result.type) / 8);
  const StoredMatrix reached = MatrixOf(core, "C", result, held.row + held.rows, held.col + held.cols,
                                        is_packed ? tile.rows
                                        : is_own  ? state.m
                                                  : state.whole_m,
                                        pitch, options.is_nz[2] ? strip_width : 0);
  CheckWithAdvice(reached, true);
  return reached.Part(held.row, held.rows, held.col, held.cols);
}

ResultRule MatmulCall::RuleFor(const abi::MatmulOperand& result, int atomic_mode) const {
  if (atomic_mode < 0 || atomic_mode > 3)
    core.Fault("enAtomic is {}, but must be 0 for none, 1 to add, 2 for the maximum or 3 for the minimum",
               atomic_mode);
  if (atomic_mode != 0 && result.is_local) core.Fault("enAtomic needs a result in global memory");
  const bool is_scaled =
      BitsOf(result.type) == 8 || (SumType() == DType::kInt32 && result.type != abi::Type::kInt32);
  if (is_scaled && !state.has_scale)
    core.Fault("a result of {} from sums of {} needs SetQuantScalar or SetQuantVector", DTypeOf(result.type),
               SumType());
  const abi::Global table = is_scaled ? options.quant_table : abi::Global{};
  if (table.data != nullptr)
    core.CheckGlobal("the tensor of SetQuantVector", table, state.n * sizeof(uint64_t), false);
  return {is_scaled, options.quant_scalar, table.data, false, static_cast<abi::Atomic>(atomic_mode)};
}

void MatmulCall::CheckApartFrom(const StoredMatrix& result) const {
  for (const std::optional<StoredMatrix>& factor : factors_) {
    if (factor && factor->IsPlain() && result.IsPlain() && state.k > 0 &&
        MayOverlap(result.InPlace(), factor->InPlace()))
      core.Fault("C overlaps A or B");
  }
}

StoredMatrix MatmulCall::PartOfFactor(int index, const Tile& tile) const {
  const auto [first, count] = index == 0 ? std::pair(tile.row, tile.rows) : std::pair(tile.col, tile.cols);
  const bool has_lines = (index == 0) != (index == 0 ? state.a : state.b).is_transposed;
  return has_lines ? factors_[index]->Part(first, count, 0, state.k)
                   : factors_[index]->Part(0, state.k, first, count);
}

void MatmulCall::DescribeFactors(Operation& operation, const Tile& tile, bool has_result) const {
  operation.matmul = &state;
  operation.product = {tile.rows, tile.cols,           state.k, BitsOf(state.a.type), tile.row,
                       tile.col,  options.tiling.baseK};
  if (factors_[0]) PartOfFactor(0, tile).DescribeRead(operation, has_result && !state.a.is_transposed);
  if (factors_[1]) PartOfFactor(1, tile).DescribeRead(operation, false);
  if (bias_) bias_->Part(0, 1, tile.col, tile.cols).DescribeRead(operation, false);
}

// The tile's rows of A or columns of B. A callback fills the end of L1, one base block at a time.
View MatmulCall::Loaded(WorkSpace::Frame& frame, int index, const Tile& tile) const {
  const abi::MatmulOperand& operand = index == 0 ? state.a : state.b;
  const auto upright = [&](const View& stored) {
    return operand.is_transposed ? Transposed(stored) : stored;
  };
  if (factors_[index]) return upright(PartOfFactor(index, tile).Read(frame));
  const int64_t base_k = options.tiling.baseK;
  const Tile part =
      index == 0 ? Tile{tile.row, tile.rows, 0, state.k} : Tile{0, state.k, tile.col, tile.cols};
  const auto [height, width] = index == 0 ? std::pair<int64_t, int64_t>(state.base_m, base_k)
                                          : std::pair<int64_t, int64_t>(base_k, state.base_n);
  const View whole = frame.TakeMatrix(operand.type == abi::Type::kInt4 ? DType::kInt8 : DTypeOf(operand.type),
                                      part.rows, part.cols);
  const std::span<uint8_t> l1 =
      core.memories()[abi::Memory::kL1].bytes.last(core.memories()[abi::Memory::kL0A].bytes.size());
  const abi::Local block = {l1.data(), l1.data() + l1.size()};
  for (int64_t row = 0; row < part.rows; row += height) {
    for (int64_t col = 0; col < part.cols; col += width) {
      const auto rows = static_cast<int>(std::min(height, part.rows - row));
      const auto cols = static_cast<int>(std::min(width, part.cols - col));
      core.Publish(&BlockObserver::OnOrder, Route{Pipe::kMte3, Pipe::kMte2});
      options.loaders[index](block, operand.data, static_cast<int>((part.row + row) / height),
                             static_cast<int>((part.col + col) / width), rows, cols, options.user_info,
                             options.user_data);
      core.Publish(&BlockObserver::OnOrder, Route{Pipe::kMte2, Pipe::kMatmul});
      const auto [lines, length] = operand.is_transposed ? std::pair(cols, rows) : std::pair(rows, cols);
      const StoredMatrix loaded = {"the callback's block",       block, operand.type,
                                   StripsOf(kBlockBytes, lines), lines, length};
      loaded.Check(core, false);
      WorkSpace::Frame inner(core.work_space);
      compute::Copy(PartOf(whole, row, rows, col, cols), upright(loaded.Read(inner)));
    }
  }
  return whole;
}

void MatmulCall::Multiply(const View& out, const Tile& tile, const View* addend) const {
  WorkSpace::Frame frame(core.work_space);
  View biases;
  if (addend == nullptr && bias_) {
    biases = bias_->Part(0, tile.rows, tile.col, tile.cols).InPlace();
    addend = &biases;
  }
  const View a = Loaded(frame, 0, tile);
  CubeProduct(out, a, Loaded(frame, 1, tile), addend,
              state.rounds_to_hf32 ? compute::Rounding::kHFloat32 : compute::Rounding::kNone);
}

}  // namespace foothill::ascendc
