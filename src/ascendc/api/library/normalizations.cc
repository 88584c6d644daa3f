// libascendcl: the SoftMax family and the normalisations.
#include "ascendc/api/library/library_call.h"
#include "compute/norm/dense_rows.h"
#include "compute/reduce/reduce.h"
#include "foothill/ascendc/library_tiling.h"

namespace foothill::abi {

using namespace ascendc;
namespace loops = compute::loops;

namespace {

constexpr compute::AxisSet kAlongRows = 0b10;

View RowSums(LibraryCall& call, const View& values) {
  const View sums = call.New(values.layout.shape[0], 1);
  compute::ReduceTotal(sums, values, kAlongRows, compute::Total::kSum);
  return sums;
}

std::byte* RowOf(const View& matrix, int64_t row) {
  return matrix.data + row * matrix.layout.strides[0] * sizeof(float);
}

// values = exp(values - largest)
void ExpBelow(const View& values, const View& largest) {
  LibraryCall::Apply(values, loops::Add, {values, largest}, -1);
  LibraryCall::Apply(values, loops::Exp, {values});
}

void CheckShapeIsGiven(Core& core, const Table& src) {
  if (src.cols == 0 && !core.Skips(Memory::kUnified))
    core.Fault("the rows of src have no elements: the shape or the tiling is not filled in");
}

void CheckSoftMaxShape(Core& core, const Table& src) {
  CheckShapeIsGiven(core, src);
  if (src.rows > 1 && src.pitch % ElementsPerBlock(src.type) != 0)
    core.Fault(Mistake::kMisaligned,
               "srcK is {}, but rows must be whole blocks of 32 bytes; oriSrcK is the length that counts",
               src.pitch);
}

}  // namespace

void SoftMaxRows(const char* name, SoftMaxForm form, const SoftMaxOperands& operands,
                 const Scratch& scratch) {
  LibraryCall call(name);
  const auto& [dst, src, sum, max, old_sum, old_max, old_share] = operands;
  CheckSoftMaxShape(call.core(), *src);
  if (!call.Start({{"dst", dst}, {"the sum", sum}, {"the maximum", max}, {"expMax", old_share}},
                  {{"src", src}, {"inSum", old_sum}, {"inMax", old_max}}, &scratch,
                  ScratchForRows(src->cols)))
    return;
  if (form == SoftMaxForm::kGivenStatistics) {
    const View x = call.Load(*src);
    ExpBelow(x, call.LoadColumn(*old_max));
    return call.Store(dst, LibraryCall::Apply(x, loops::Div, {x, call.LoadColumn(*old_sum)}));
  }
  const bool continues = old_max != nullptr;
  const View share = continues ? call.LoadColumn(*old_max) : View();
  const View kept = continues ? call.LoadColumn(*old_sum) : View();
  const View largest = call.New(src->rows, 1);
  const View total = call.New(src->rows, 1);
  const View x = call.Read(*src);
  const View out = call.TargetOf(*dst, x);
  const compute::DenseRows rows(DType::kFloat32, src->cols);
  for (int64_t row = 0; row < src->rows; ++row) {
    call.core().state.read_ahead.Step(int64_t{src->cols} * sizeof(float));
    float& peak = FloatsOf(largest)[row] = static_cast<float>(rows.Largest(RowOf(x, row)));
    if (continues && !std::isnan(peak) && !(FloatsOf(share)[row] <= peak)) peak = FloatsOf(share)[row];
    float& weight = FloatsOf(total)[row] =
        static_cast<float>(rows.Exponentials(RowOf(out, row), RowOf(x, row), peak));
    if (continues) {
      float& factor = FloatsOf(share)[row] = std::exp(FloatsOf(share)[row] - peak);
      const float earlier = FloatsOf(kept)[row] * factor;
      weight += earlier;
      if (form == SoftMaxForm::kFlash) factor = earlier / weight;
    }
    if (form != SoftMaxForm::kFlashUndivided)
      rows.Affine(RowOf(out, row), RowOf(out, row), {.scale = 1.0 / weight});
  }
  if (form == SoftMaxForm::kLogarithm) LibraryCall::Apply(out, loops::Log10, {out});
  if (continues) call.Store(old_share, share);
  call.Store(dst, out);
  call.Store(sum, total);
  call.Store(max, largest);
}

void SoftMaxGradient(const char* name, const Table& dst, const Table& gradient, const Table& src,
                     bool gives_sums, const Scratch& scratch) {
  LibraryCall call(name);
  CheckSoftMaxShape(call.core(), src);
  if (!call.Start({{"dst", &dst}}, {{"the gradient", &gradient}, {"src", &src}}, &scratch,
                  ScratchForRows(src.cols)))
    return;
  const View x = call.Load(src);
  const View slopes = call.Load(gradient);
  const View products = call.New(src.rows, src.cols);
  const View sums = RowSums(call, LibraryCall::Apply(products, loops::Mul, {slopes, x}));
  if (gives_sums) return call.Store(&dst, sums);
  LibraryCall::Apply(slopes, loops::Add, {slopes, sums}, -1);
  call.Store(&dst, LibraryCall::Apply(slopes, loops::Mul, {slopes, x}));
}

void NormalizeRows(const char* name, const NormOperands& operands, bool centres, float epsilon,
                   const Scratch& scratch) {
  LibraryCall call(name);
  const auto& [dst, src, gamma, beta, mean, variance, rstd, given_mean, given_variance] = operands;
  CheckShapeIsGiven(call.core(), *src);
  if (!call.Start({{"dst", dst}, {"the mean", mean}, {"the variance", variance}, {"rstd", rstd}},
                  {{"src", src},
                   {"gamma", gamma},
                   {"beta", beta},
                   {"the mean", given_mean},
                   {"the variance", given_variance}},
                  &scratch, ScratchForRows(src->cols)))
    return;
  const auto statistic = [&](const Table* given) {
    return given != nullptr ? call.Load(*given) : call.New(operands.src->rows, 1);
  };
  const View centre = statistic(given_mean);
  const View spread = statistic(given_variance);
  const View factor = call.New(src->rows, 1);
  const View weights = gamma != nullptr ? call.Load(*gamma) : View();
  const View biases = beta != nullptr ? call.Load(*beta) : View();
  const View x = call.Read(*src);
  const View out = call.TargetOf(*dst, x);
  const compute::DenseRows rows(DType::kFloat32, src->cols);
  for (int64_t row = 0; row < src->rows; ++row) {
    call.core().state.read_ahead.Step(int64_t{src->cols} * sizeof(float));
    float& own_mean = FloatsOf(centre)[row];
    float& own_variance = FloatsOf(spread)[row];
    if (given_variance == nullptr) {
      const auto found = centres ? rows.MeanAndVariance(RowOf(x, row))
                                 : compute::DenseRows::Statistics{0, rows.MeanSquare(RowOf(x, row))};
      own_mean = static_cast<float>(found.mean);
      own_variance = static_cast<float>(found.variance);
    }
    FloatsOf(factor)[row] = 1 / std::sqrt(own_variance + epsilon);
    rows.Affine(
        RowOf(out, row), RowOf(x, row),
        {.shift = own_mean, .scale = FloatsOf(factor)[row], .weights = weights.data, .biases = biases.data});
  }
  call.Store(dst, out);
  call.Store(mean, centre);
  call.Store(variance, spread);
  call.Store(rstd, factor);
}

}  // namespace foothill::abi
