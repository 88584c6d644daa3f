// libascendcl: the SoftMax family and the normalisations.
#include "ascendc/api/library/library_call.h"
#include "compute/reduce/reduce.h"
#include "foothill/ascendc/library_tiling.h"

namespace foothill::abi {

using namespace ascendc;
namespace loops = compute::loops;

namespace {

constexpr compute::AxisSet kAlongRows = 0b10;

View RowTotals(LibraryCall& call, const View& values, compute::Total total = compute::Total::kSum) {
  const View sums = call.New(values.layout.shape[0], 1);
  compute::ReduceTotal(sums, values, kAlongRows, total);
  return sums;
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
  const View x = call.Load(*src);
  if (form == SoftMaxForm::kGivenStatistics) {
    ExpBelow(x, call.LoadColumn(*old_max));
    return call.Store(dst, LibraryCall::Apply(x, loops::Div, {x, call.LoadColumn(*old_sum)}));
  }
  const View largest = call.New(src->rows, 1);
  compute::ReduceExtreme(&largest, nullptr, x, kAlongRows, /*largest=*/true);
  const View share = old_max != nullptr ? call.LoadColumn(*old_max) : View();
  if (old_max != nullptr) {
    LibraryCall::Apply(largest, loops::Maximum, {largest, share});
    ExpBelow(share, largest);
  }
  ExpBelow(x, largest);
  const View total = RowTotals(call, x);
  if (old_max != nullptr) {
    const View kept = call.LoadColumn(*old_sum);
    LibraryCall::Apply(kept, loops::Mul, {kept, share});
    LibraryCall::Apply(total, loops::Add, {total, kept});
    if (form == SoftMaxForm::kFlash) LibraryCall::Apply(share, loops::Div, {kept, total});
    call.Store(old_share, share);
  }
  if (form != SoftMaxForm::kFlashUndivided) LibraryCall::Apply(x, loops::Div, {x, total});
  if (form == SoftMaxForm::kLogarithm) LibraryCall::Apply(x, loops::Log10, {x});
  call.Store(dst, x);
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
  const View sums = RowTotals(call, LibraryCall::Apply(products, loops::Mul, {slopes, x}));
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
  const View x = call.Load(*src);
  const View centre = given_mean != nullptr ? call.Load(*given_mean)
                      : centres             ? RowTotals(call, x, compute::Total::kMean)
                                            : View();
  if (centres) LibraryCall::Apply(x, loops::Add, {x, centre}, -1);
  const View squares = call.New(src->rows, src->cols);
  const View spread =
      given_variance != nullptr
          ? call.Load(*given_variance)
          : RowTotals(call, LibraryCall::Apply(squares, loops::Mul, {x, x}), compute::Total::kMean);
  const View factor = call.New(src->rows, 1);
  LibraryCall::Apply(factor, loops::Add, {spread, call.Constant(epsilon)});
  LibraryCall::Apply(factor, loops::Rsqrt, {factor});
  LibraryCall::Apply(x, loops::Mul, {x, factor});
  if (gamma != nullptr) LibraryCall::Apply(x, loops::Mul, {x, call.Load(*gamma)});
  if (beta != nullptr) LibraryCall::Apply(x, loops::Add, {x, call.Load(*beta)});
  call.Store(dst, x);
  call.Store(mean, centre);
  call.Store(variance, spread);
  call.Store(rstd, factor);
}

}  // namespace foothill::abi
