#include "compute/loss/class_losses.h"

#include <algorithm>
#include <vector>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/elementwise/elementwise.h"
#include "compute/loss/loss_rows.h"

namespace foothill::compute {
namespace {

constexpr int64_t kSamplesPerTask = 1 << 13;
constexpr int64_t kScoresPerTask = 1 << 15;

class ClassWeights {
 public:
  explicit ClassWeights(const View* weight) {
    if (weight == nullptr) return;
    elements_ = {weight->dtype};
    data_ = weight->data;
    step_ = weight->layout.shape.IsEmpty() ? 0 : weight->layout.strides[0] * SizeOf(weight->dtype);
  }

  double operator[](int64_t wanted) const {
    return data_ != nullptr ? elements_.Load(data_ + wanted * step_) : 1;
  }

 private:
  LossElements elements_ = {DType::kFloat32};
  const std::byte* data_ = nullptr;
  int64_t step_ = 0;
};

class CheckedClasses {
 public:
  CheckedClasses(const ClassTargets& targets, int64_t class_count)
      : classes_(*targets.classes),
        weights_(targets.weight),
        count_(targets.classes->layout.shape.ElementCount()),
        ignored_(targets.ignored) {
    for (int64_t sample = 0; sample < count_; ++sample) {
      const int64_t wanted = classes_[sample];
      if ((wanted < 0 || wanted >= class_count) && wanted != targets.ignored) {
        FailIndex("target {} is out of the range [0, {}), and is not ignoreIndex, {}", wanted, class_count,
                  targets.ignored);
      }
    }
  }

  int64_t count() const { return count_; }
  int64_t operator[](int64_t sample) const { return classes_[sample]; }
  bool IsIgnored(int64_t sample) const { return classes_[sample] == ignored_; }
  double WeightOf(int64_t wanted) const { return weights_[wanted]; }

  // Calls visit(sample, score of its class, weight of its class) in parallel, with null and 0 for an ignored
  // sample.
  template <class Visit>
  void ForEachScore(const View& scores, const Visit& shared) const {
    const RowMatrix matrix = ClassRowsOf(scores, 1);
    ParallelFor(count(), kSamplesPerTask, [&](int64_t begin, int64_t end) {
      // Local copies stay in registers, whatever the visits store.
      const Visit visit = shared;
      const ClassWeights weights = weights_;
      const std::byte* classes = classes_.At(0);
      const int64_t ignored = ignored_;
      for (int64_t sample = begin; sample < end;) {
        const Plane run = {matrix.data + matrix.rows.Offset(sample), matrix.rows.stride(),
                           matrix.cols.stride()};
        const int64_t rows = std::min(end - sample, matrix.rows.RestOfRun(sample));
        for (int64_t row = 0; row < rows; ++row, ++sample) {
          const auto wanted = LoadUnaligned<int64_t>(classes + sample * sizeof(int64_t));
          visit(sample, wanted != ignored ? run.At(row, wanted) : nullptr,
                wanted != ignored ? weights[wanted] : 0);
        }
      }
    });
  }

 private:
  LossValues<int64_t> classes_;
  ClassWeights weights_;
  int64_t count_;
  int64_t ignored_;
};

void StoreForSample(std::byte* dense, int64_t sample, double value) {
  StoreUnaligned(value, dense + sample * sizeof(double));
}

}  // namespace

void PickClasses(const View& losses, const View& weights, const View& scores, const ClassTargets& targets) {
  const CheckedClasses classes(targets, scores.layout.shape[1]);
  classes.ForEachScore(scores,
                       [elements = LossElements{scores.dtype}, to = losses.data, weights_to = weights.data](
                           int64_t sample, const std::byte* score, double weight) {
                         StoreForSample(weights_to, sample, weight);
                         StoreForSample(to, sample, score != nullptr ? -elements.Load(score) * weight : 0);
                       });
}

void PickClassesBackward(const View& out, const View& grad, const View* divisor,
                         const ClassTargets& targets) {
  const CheckedClasses classes(targets, out.layout.shape[1]);
  const bool is_shared = grad.layout.WithoutRepeats().shape.ElementCount() == 1;
  const LossValues<double> grads(is_shared ? View{grad.data, grad.dtype, {}} : grad);
  const double scale = divisor != nullptr ? -1 / LossElements{divisor->dtype}.Load(divisor->data) : -1;
  if (!out.layout.shape.IsEmpty()) Fill(out, Scalar::Of(0.0));
  classes.ForEachScore(out, [elements = LossElements{out.dtype}, &grads, is_shared, scale](
                                int64_t sample, std::byte* slope, double weight) {
    if (slope != nullptr) elements.Store(grads[is_shared ? 0 : sample] * scale * weight, slope);
  });
}

// A sample's loss is a weighted sum of its negated log-probabilities. So its gradient is the probabilities
// times the sum of those weights, less each weight.
void CrossEntropyBackward(const View& out, const View& grad, const View& log_probabilities,
                          const ClassTargets& targets, CrossEntropyOptions options) {
  const int64_t class_count = out.layout.shape[1];
  const CheckedClasses classes(targets, class_count);
  const LossValues<double> grads(grad);
  double divisor = options.averages ? 0 : 1;
  for (int64_t sample = 0; options.averages && sample < classes.count(); ++sample)
    divisor += classes.IsIgnored(sample) ? 0 : classes.WeightOf(classes[sample]);
  const double share = options.smoothing / static_cast<double>(class_count);
  double all_shares = 0;
  for (int64_t each = 0; share != 0 && each < class_count; ++each)
    all_shares += share * classes.WeightOf(each);
  const RowMatrix to = ClassRowsOf(out, 1);
  const RowMatrix from = ClassRowsOf(log_probabilities, 1);
  // Each task clears a row of terms, so it takes a few rows at least.
  ParallelFor(classes.count(), std::max<int64_t>(kScoresPerTask / class_count, 8),
              [&](int64_t begin, int64_t end) {
                LogitGradientRows rows(to, from);
                for (int64_t sample = begin; sample < end; ++sample) {
                  if (classes.IsIgnored(sample)) {
                    rows.Fill(sample, 0);
                    continue;
                  }
                  const double scale = grads[sample] / divisor;
                  const double weight = classes.WeightOf(classes[sample]);
                  for (int64_t each = 0; share != 0 && each < class_count; ++each)
                    rows.SetTerm(each, -scale * share * classes.WeightOf(each));
                  rows.SetTerm(classes[sample], -scale * (1 - options.smoothing + share) * weight);
                  rows.Write(sample, scale * ((1 - options.smoothing) * weight + all_shares));
                  rows.SetTerm(classes[sample], 0);
                }
              });
}

void MultilabelMargins(const View& losses, const View& is_target, const View& scores, const View& targets) {
  const int64_t samples = scores.layout.shape[0];
  const int64_t class_count = scores.layout.shape[1];
  const LossValues<int64_t> classes(targets);
  for (int64_t index = 0; index < samples * class_count; ++index) {
    if (classes[index] < -1 || classes[index] >= class_count)
      FailIndex("target {} is out of the range [-1, {})", classes[index], class_count);
  }
  const RowMatrix score_rows = ClassRowsOf(scores, 1);
  const RowMatrix mark_rows = ClassRowsOf(is_target, 1);
  ParallelFor(samples, CeilDiv(kScoresPerTask, class_count), [&](int64_t begin, int64_t end) {
    RowStage score_stage(score_rows, DType::kFloat64);
    RowStage mark_stage(mark_rows, DType::kFloat64);
    std::vector<double> marks(class_count);
    for (int64_t sample = begin; sample < end; ++sample) {
      const RowWindow window = {sample, 0, 1, class_count};
      const std::byte* row = score_stage.Read(window).data;
      const auto score = [row](int64_t each) { return LoadUnaligned<double>(row + each * sizeof(double)); };
      const int64_t first = sample * class_count;
      std::ranges::fill(marks, 0);
      int64_t listed = 0;
      for (; listed < class_count && classes[first + listed] >= 0; ++listed)
        marks[classes[first + listed]] = 1;
      double total = 0;
      for (int64_t index = 0; index < listed; ++index) {
        const double margin = 1 - score(classes[first + index]);
        for (int64_t other = 0; other < class_count; ++other) {
          const double excess = margin + score(other);
          total += marks[other] == 0 && excess > 0 ? excess : 0;
        }
      }
      StoreForSample(losses.data, sample, total / static_cast<double>(class_count));
      mark_stage.Write(window, {reinterpret_cast<std::byte*>(marks.data()), 0, sizeof(double)});
    }
  });
}

}  // namespace foothill::compute
