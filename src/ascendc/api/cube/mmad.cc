// libascendcl: the product of L0A and L0B, and its way out of L0C through Fixpipe.
#include "ascendc/api/cube/stored_matrix.h"
#include "ascendc/cube_product.h"
#include "compute/gemm/fractal_product.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

// The fields have 12 bits.
constexpr int64_t kLargestExtent = 4095;
// A product with fewer fractals of C ends so soon that the next could overtake it.
constexpr int64_t kFractalsThatKeepOrder = 10;

void CheckUnitFlag(Core& core, int flag) {
  if (flag != 0 && flag != 2 && flag != 3) core.Fault("unitFlag is {}, but must be 0, 2 or 3", flag);
}

// A matrix of whole fractals, which fill `size` bytes.
struct PackedMatrix {
  StoredMatrix matrix;
  int64_t size;

  void Check(Core& core, Memory memory, bool writes, int64_t alignment = 0) const {
    const Local place = {matrix.place.data, matrix.place.anchor};
    core.CheckIn(core.MemoryOf(matrix.role, place, {memory}), matrix.role, place, size, writes, alignment);
  }

  // Of floats.
  compute::Strips Strips() const {
    const FractalLayout& layout = matrix.layout;
    return {reinterpret_cast<float*>(matrix.data()), layout.row_step / compute::kFloatSize,
            layout.IsRows() ? kFractalRows : layout.strip_step / compute::kFloatSize};
  }

  Use& DescribeRead(Operation& operation, int64_t mixed_size) const {
    Use& use = operation.Reads(matrix.role, matrix.place, true).Add(matrix.place.data, size);
    use.mixed_size = mixed_size;
    return use;
  }
};

PackedMatrix SumsAt(const char* role, Local place, Type type, int64_t rows, int64_t cols) {
  const int64_t width = kFractalRows * BitsOf(type) / 8;
  const int64_t strip_size = RoundUp(rows, kFractalRows) * width;
  return {{role, place, type, FractalLayout::Nz(width, strip_size), rows, cols},
          cols / kFractalRows * strip_size};
}

struct QuantMode {
  QuantMode_t mode;
  const char* name;
  Type from;
  Type to;  // int8 stands for uint8 too
  bool is_scaled;
  bool has_table;
};

const QuantMode& CheckedMode(Core& core, QuantMode_t mode, Type to, Type from) {
  using enum Type;
  static constexpr QuantMode kModes[] = {{NoQuant, "NoQuant", kFloat, kFloat, false, false},
                                         {NoQuant, "NoQuant", kInt32, kInt32, false, false},
                                         {F322F16, "F322F16", kFloat, kHalf, false, false},
                                         {F322BF16, "F322BF16", kFloat, kBFloat16, false, false},
                                         {DEQF16, "DEQF16", kInt32, kHalf, true, false},
                                         {VDEQF16, "VDEQF16", kInt32, kHalf, true, true},
                                         {REQ8, "REQ8", kInt32, kInt8, true, false},
                                         {VREQ8, "VREQ8", kInt32, kInt8, true, true},
                                         {QF322B8_PRE, "QF322B8_PRE", kFloat, kInt8, true, false},
                                         {VQF322B8_PRE, "VQF322B8_PRE", kFloat, kInt8, true, true}};
  const auto converts = [&](const QuantMode& each) {
    return each.from == from && each.to == (to == kUInt8 ? kInt8 : to);
  };
  for (const QuantMode& each : kModes) {
    if (each.mode == mode && converts(each)) return each;
  }
  const QuantMode* const given = std::ranges::find(kModes, mode, &QuantMode::mode);
  const QuantMode& right = *std::ranges::find_if(kModes, converts);
  core.Fault("quantPre is {}, but {} to {} takes {}{}",
             given != std::end(kModes) ? given->name : "no QuantMode_t", DTypeOf(from), DTypeOf(to),
             right.name, right.is_scaled ? " or its V form" : "");
}

void WriteMatrix(Core& core, const StoredMatrix& to, const StoredMatrix& from, const ResultRule& rule,
                 const Local* table, bool is_continued) {
  if (to.IsEmpty()) return;
  from.Check(core, false);
  to.Check(core, true);
  core.PublishOperation(Pipe::kFix, [&](Operation& operation) {
    operation.is_atomic = rule.atomic != Atomic::kNone;
    operation.is_continued = is_continued;
    to.DescribeWrite(operation);
    from.DescribeRead(operation, true);
    if (rule.parameters != nullptr)
      operation.Reads("the table", *table, false)
          .Add(rule.parameters + to.col * sizeof(uint64_t), to.cols * sizeof(uint64_t));
  });
  if (!to.place.is_local) core.state.bytes_copied_out += to.rows * to.Window().size;
  WorkSpace::Frame frame(core.work_space);
  StoreSums(core, to, from.Read(frame), rule);
}

}  // namespace

// As on a device, the padding of C's fractals is computed too.
void MultiplyFractals(const char* name, const Typed& c, const Typed& a, const Typed& b, const Local* bias,
                      const AscendC::MmadParams& params) {
  Core& core = Core::Executing(name);
  CheckField(core, "m", params.m, 0, kLargestExtent);
  CheckField(core, "n", params.n, 0, kLargestExtent);
  CheckField(core, "k", params.k, 0, kLargestExtent);
  CheckUnitFlag(core, params.unitFlag);
  if (params.m == 0 || params.n == 0 || params.k == 0 || core.SkipsCubeWork()) return;
  if (params.enSsparse || params.enWinogradA || params.enWinogradB || params.fmOffset != 0)
    core.Fault("fmOffset, enSsparse, enWinogradA and enWinogradB are not modelled");
  CheckCubeTakes(core, DTypeOf(a.type));
  const bool is_vector = params.m == 1;
  const int64_t rows = is_vector ? 1 : RoundUp<int64_t>(params.m, kFractalRows);
  const int64_t cols = RoundUp<int64_t>(params.n, kFractalRows);
  const int64_t bands = CeilDiv<int64_t>(params.k, ElementsPerBlock(a.type));
  const int64_t strips =
      params.kDirectionAlign && a.type == Type::kFloat ? RoundUp<int64_t>(bands, 2) : bands;
  const PackedMatrix left = {
      {"A", a.place, a.type, is_vector ? FractalLayout::Rows(0) : FractalLayout::Zz(kBlockBytes, strips),
       rows, params.k},
      rows * strips * kBlockBytes};
  const PackedMatrix right = {
      {"B", b.place, b.type, FractalLayout::Nz(kBlockBytes, cols * kBlockBytes), cols, params.k},
      cols * bands * kBlockBytes};
  const PackedMatrix sums = SumsAt("C", c.place, c.type, rows, cols);
  const int64_t fractal_size = kFractalRows * kFractalRows * BitsOf(c.type) / 8;
  sums.Check(core, Memory::kL0C, true, fractal_size);
  left.Check(core, Memory::kL0A, false);
  right.Check(core, Memory::kL0B, false);

  const bool starts_from_zero = bias == nullptr && params.cmatrixInitVal && !params.isBias;
  const std::span<uint8_t> table = core.memories()[Memory::kBias].bytes;
  const Local origin = bias != nullptr        ? *bias
                       : params.cmatrixSource ? Local{table.data(), table.data() + table.size()}
                                              : c.place;
  const Memory memory = core.MemoryOf("the bias", origin, {Memory::kBias, Memory::kL0C}).kind;
  PackedMatrix start = SumsAt(origin.data == c.place.data ? "C" : "the bias", origin, c.type, rows, cols);
  if (memory == Memory::kBias) {
    start.matrix.layout = FractalLayout::Rows(0);
    start.size = cols * BitsOf(c.type) / 8;
  }
  if (!starts_from_zero) start.Check(core, memory, false);

  CubeRegisters& registers = core.state.cube;
  registers.product_has_unit_flag = params.unitFlag != 0;
  if (registers.product_has_unit_flag && registers.fixpipe_has_unit_flag)
    core.Publish(&BlockObserver::OnOrder, Route{Pipe::kFix, Pipe::kCube});
  core.PublishOperation(Pipe::kCube, [&](Operation& operation) {
    operation.product = {params.m, params.n, params.k, BitsOf(a.type)};
    operation.needs_barrier =
        !starts_from_zero && origin.data == c.place.data && sums.size / fractal_size < kFractalsThatKeepOrder;
    operation.Writes(c.place, BitsOf(c.type) / 8).Add(c.place.data, sums.size);
    left.DescribeRead(operation, sums.size);
    right.DescribeRead(operation, sums.size);
    if (!starts_from_zero) start.DescribeRead(operation, memory == Memory::kBias ? sums.size : 0);
  });

  WorkSpace::Frame frame(core.work_space);
  const auto rounding =
      core.state.cube.rounds_to_hf32 ? compute::Rounding::kHFloat32 : compute::Rounding::kNone;
  if (c.type == Type::kFloat && !is_vector) {
    const compute::FractalProduct product = {left.matrix.data(),
                                             left.matrix.layout.band_step,
                                             right.matrix.data(),
                                             DTypeOf(a.type),
                                             rounding,
                                             rows,
                                             cols,
                                             params.k};
    return product.Multiply(sums.Strips(), starts_from_zero ? compute::Strips{} : start.Strips(),
                            reinterpret_cast<float*>(frame.Take(product.ScratchSize() * sizeof(float))));
  }
  const View out = starts_from_zero || memory == Memory::kBias ? frame.TakeMatrix(DTypeOf(c.type), rows, cols)
                                                               : start.matrix.Read(frame);
  const View addend = memory == Memory::kBias ? start.matrix.InPlace() : out;
  CubeProduct(out, left.matrix.Read(frame), Transposed(right.matrix.Read(frame)),
              starts_from_zero ? nullptr : &addend, rounding);
  const compute::ByteWindow window = sums.matrix.Window();
  compute::RowsToFractals(sums.matrix.data(), sums.matrix.layout, window, out.data, window.size);
}

void WriteSums(const char* name, Place dst, Type dst_type, const Typed& src, const Local* table,
               const AscendC::FixpipeParamsV220& params, bool to_rows) {
  Core& core = Core::Executing(name);
  core.MemoryOf("src", src.place, {Memory::kL0C});
  if (dst.is_local) core.MemoryOf("dst", {dst.data, dst.anchor}, {Memory::kL1});
  CheckField(core, "nSize", params.nSize, 0, kLargestExtent);
  CheckUnitFlag(core, params.unitFlag);
  const int64_t matrices = to_rows ? params.ndNum : 1;
  if (params.nSize == 0 || params.mSize == 0 || matrices == 0 || core.SkipsCubeWork()) return;
  CheckField(core, "dstStride", params.dstStride, 1, UINT32_MAX);
  if (params.nSize > kFractalRows) {
    CheckField(core, "srcStride", params.srcStride, kFractalRows, UINT16_MAX);
    CheckMultiple(core, "srcStride", params.srcStride, kFractalRows);
  }
  if (matrices > 1) CheckField(core, "srcNdStride", params.srcNdStride, 1, 512);
  if (params.isChannelSplit && (to_rows || dst_type != Type::kFloat))
    core.Fault("isChannelSplit needs fractals of float");
  if (!to_rows) CheckMultiple(core, "nSize", params.nSize, params.isChannelSplit ? 8 : kFractalRows);
  const QuantMode& mode = CheckedMode(core, params.quantPre, dst_type, src.type);
  if (mode.has_table) {
    if (table == nullptr)
      core.Fault("quantPre is {}, which needs a tensor with a parameter for each column", mode.name);
    core.CheckIn(core.MemoryOf("the table", *table, {Memory::kL1, Memory::kFixpipe}), "the table", *table,
                 params.nSize * sizeof(uint64_t), false);
  }
  const ResultRule rule = {mode.is_scaled, params.deqScalar, mode.has_table ? table->data : nullptr,
                           params.reluEn, dst.is_local ? Atomic::kNone : core.state.atomic};
  CubeRegisters& registers = core.state.cube;
  registers.fixpipe_has_unit_flag = params.unitFlag != 0;
  if (registers.product_has_unit_flag && registers.fixpipe_has_unit_flag)
    core.Publish(&BlockObserver::OnOrder, Route{Pipe::kCube, Pipe::kFix});
  core.CompleteCopies();

  constexpr int64_t kStripWidth = kFractalRows * sizeof(float);
  const int64_t size = BitsOf(dst_type) / 8;
  const StoredMatrix from = {"src",        src.place,
                             src.type,     FractalLayout::Nz(kStripWidth, params.srcStride * kStripWidth),
                             params.mSize, params.nSize};
  if (to_rows) {
    const StoredMatrix to = {
        "dst", dst, dst_type, FractalLayout::Rows(params.dstStride * size), params.mSize, params.nSize};
    for (int64_t index = 0; index < matrices; ++index)
      WriteMatrix(core, to.Moved(index * params.dstNdStride * size),
                  from.Moved(index * params.srcNdStride * kKiB), rule, table, index > 0);
    return;
  }
  // Two strips of 8 bits are joined, and an odd last one stays narrow.
  const int64_t step = params.dstStride * kBlockBytes;
  const int64_t strip_cols = params.isChannelSplit ? 8 : size == 1 ? 2 * kFractalRows : kFractalRows;
  const int64_t joined = RoundDown<int64_t>(params.nSize, strip_cols);
  const int64_t rest = params.nSize - joined;
  const StoredMatrix to = {"dst",        dst,   dst_type, FractalLayout::Nz(strip_cols * size, step),
                           params.mSize, joined};
  WriteMatrix(core, to, from.Part(0, to.rows, 0, joined), rule, table, false);
  ResultRule last_rule = rule;
  if (mode.has_table) last_rule.parameters += joined * sizeof(uint64_t);
  const StoredMatrix last = {"dst", dst, dst_type, FractalLayout::Rows(rest), params.mSize, rest};
  WriteMatrix(core, last.Moved(joined / strip_cols * step), from.Part(0, to.rows, joined, rest), last_rule,
              table, joined > 0);
}

}  // namespace foothill::abi
