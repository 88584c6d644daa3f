#include "compute/loss/loss_rows.h"

#include <cstring>

#include "compute/norm/gradient_kernels.h"

namespace foothill::compute {

LogitGradientRows::LogitGradientRows(const RowMatrix& out, const RowMatrix& log_probabilities)
    : elements_{WidenedDType(log_probabilities.dtype)},
      cols_(out.cols.count()),
      out_stage_(out, elements_.dtype),
      in_stage_(log_probabilities, elements_.dtype),
      terms_(buffer_.Reserve(cols_ * SizeOf(elements_.dtype))) {
  std::memset(terms_, 0, cols_ * SizeOf(elements_.dtype));
}

void LogitGradientRows::Write(int64_t row, double factor) {
  const RowWindow window = {row, 0, 1, cols_};
  const GradientRun run = {terms_, in_stage_.Read(window).data, cols_};
  ActiveGradientLoops()[elements_.dtype].softmax(out_stage_.Target(window).data, run, -factor, nullptr,
                                                 /*logarithm=*/true);
  out_stage_.Commit();
}

void LogitGradientRows::Fill(int64_t row, double value) {
  std::byte* to = out_stage_.Target({row, 0, 1, cols_}).data;
  const LossElements elements = elements_;
  for (int64_t col = 0; col < cols_; ++col) elements.Store(value, to + col * SizeOf(elements.dtype));
  out_stage_.Commit();
}

}  // namespace foothill::compute
