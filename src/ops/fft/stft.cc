// The short-time Fourier transform.
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/fft/fourier_step.h"

namespace foothill {
namespace {

// In the middle of `length` zeros. Without a window given, it has ones.
std::optional<Tensor> PaddedWindow(Planner& planner, const std::optional<Tensor>& window,
                                   int64_t window_length, int64_t length) {
  if (window_length == length) return window;
  const Tensor padded = planner.Temporary(window ? window->dtype : DType::kFloat32, Shape::Of({length}));
  Fill(planner, padded, Scalar::Of(0));
  const Tensor middle = padded.Sliced(0, (length - window_length) / 2, window_length);
  if (window) {
    planner.AddCopy(middle, *window);
  } else {
    Fill(planner, middle, Scalar::Of(1));
  }
  return padded;
}

}  // namespace

FOOTHILL_OPERATOR(
    Stft,
    (.header = "stft", .dtypes = kFourierTypes,
     .summary = "out = the Fourier transforms of windowed frames of self, as torch.stft without centring",
     .declarations =
         "/* The same two calls, under the names that clients use. */\n"
         "ACLNN_API aclnnStatus aclStftGetWorkspaceSize(\n"
         "    const aclTensor* self, const aclTensor* window, aclTensor* out, int64_t nFft, int64_t "
         "hopLength,\n"
         "    int64_t winLength, bool normalized, bool onesided, bool returnComplex, uint64_t* "
         "workspaceSize,\n"
         "    aclOpExecutor** executor);\n"
         "ACLNN_API aclnnStatus aclStft(\n"
         "    void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);\n\n"),
    (Input, self), (OptionalInput, window), (Output, out), (Int64, nFft), (Int64, hopLength),
    (Int64, winLength), (Flag, normalized), (Flag, onesided), (Flag, returnComplex)) {
  CheckRankBetween(self, 1, 2);
  Tensor frames = self.WithRankAtLeast(2).WithUnitAxis(1);
  CheckFourierLength("nFft", nFft);
  if (nFft > frames.shape()[2]) Refuse("nFft is {}, which is longer than {}", nFft, self);
  if (hopLength < 1) Refuse("hopLength is {}, but must be positive", hopLength);
  if (winLength < 1 || winLength > nFft)
    Refuse("winLength is {}, but must be from 1 to nFft, {}", winLength, nFft);
  if (window) CheckShape(*window, Shape::Of({winLength}), "winLength gives");
  if (onesided && (kComplexTypes.Has(self.dtype) || (window && kComplexTypes.Has(window->dtype))))
    Refuse("onesided is true, but self or window is complex");
  if (returnComplex != kComplexTypes.Has(out.dtype))
    Refuse("out has dtype {}, but returnComplex is {}", out.dtype, returnComplex ? "true" : "false");

  const int64_t count = (frames.shape()[2] - nFft) / hopLength + 1;
  Shape shape = self.shape();
  shape.dims[shape.rank - 1] = onesided ? nFft / 2 + 1 : nFft;
  shape.dims[shape.rank++] = count;
  if (!returnComplex) shape.dims[shape.rank++] = 2;
  CheckShape(out, shape, "the result has");
  CheckWritable(out);
  if (out.IsEmpty()) return;

  frames.layout.shape.dims[1] = count;
  frames.layout.strides[1] = count > 1 ? hopLength * frames.layout.strides[2] : 0;
  const std::optional<Tensor> weights = PaddedWindow(planner, window, winLength, nFft);
  PlanFourier(planner, out.WithRankAtLeast(returnComplex ? 3 : 4).Transposed(1, 2), frames.Sliced(2, 0, nFft),
              weights ? &*weights : nullptr, {.length = nFft, .scale = normalized ? 1 / std::sqrt(nFft) : 1});
}

extern "C" {
[[gnu::alias("aclnnStftGetWorkspaceSize")]] ACL_FUNC_VISIBILITY decltype(aclnnStftGetWorkspaceSize)
    aclStftGetWorkspaceSize;
[[gnu::alias("aclnnStft")]] ACL_FUNC_VISIBILITY decltype(aclnnStft) aclStft;
}

}  // namespace foothill
