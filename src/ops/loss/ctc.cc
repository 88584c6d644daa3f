// Connectionist temporal classification.
#include "compute/loss/ctc.h"

#include "compute/core/subviews.h"
#include "ops/core/along_axes.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

// The checked arguments that both operators have.
struct CtcProblem {
  CtcProblem(const Tensor& log_probs, const Tensor& targets, std::span<const int64_t> input_lengths,
             std::span<const int64_t> target_lengths, int64_t blank, bool zeroes_infinity)
      : input(WithBatch(log_probs)), batch{{}, blank, zeroes_infinity} {
    const Shape& shape = input.shape();
    if (blank < 0 || blank >= shape[2])
      Refuse("blank is {}, but {} has {} classes", blank, log_probs, shape[2]);
    if (std::ssize(input_lengths) != shape[1] || std::ssize(target_lengths) != shape[1]) {
      Refuse("inputLengths and targetLengths have {} and {} values, but {} has a batch of {}",
             input_lengths.size(), target_lengths.size(), log_probs, shape[1]);
    }
    CheckRankBetween(targets, 1, 2);
    const bool is_padded = targets.rank() == 2;
    if (is_padded) CheckShape(targets, Shape::Of({shape[1], targets.shape()[1]}), "the batch needs");
    int64_t first = 0;
    for (int64_t member = 0; member < shape[1]; ++member) {
      const int64_t steps = input_lengths[member];
      const int64_t labels = target_lengths[member];
      const int64_t room = is_padded ? targets.shape()[1] : targets.shape()[0] - first;
      if (steps < 0 || steps > shape[0])
        Refuse("inputLengths[{}] is {}, but {} has {} steps", member, steps, log_probs, shape[0]);
      if (labels < 0 || labels > room)
        Refuse("targetLengths[{}] is {}, but {} has room for {}", member, labels, targets, room);
      batch.sequences.push_back({steps, first, labels});
      first += is_padded ? room : labels;
      states = std::max(states, 2 * labels + 1);
    }
  }

  static Tensor WithBatch(const Tensor& sequences) {
    CheckRankBetween(sequences, 2, 3);
    return sequences.rank() == 2 ? sequences.WithUnitAxis(1) : sequences;
  }

  Tensor PerMember(const Tensor& given) const {
    return Conformed(given, Shape::Of({input.shape()[1]}), "the batch has");
  }

  void CheckLogAlpha(const Tensor& log_alpha) const {
    CheckRank(log_alpha, 3);
    const int64_t room = std::max(log_alpha.shape()[2], states);
    CheckShape(log_alpha, Shape::Of({input.shape()[1], input.shape()[0], room}), "the states need");
  }

  // Sequences and targets are padded past their lengths. `kept` outlives the plan's launches.
  void DeclarePadding(const AddedStep& step, const Tensor& targets, const compute::CtcBatch* kept) const {
    step.UsesOnly(input, [kept](std::span<const View> /*views*/, const View& whole, PartVisit visit) {
      for (int64_t member = 0; const compute::CtcSequence& each : kept->sequences)
        VisitSlice(visit, compute::SliceOf(whole, 1, member++, 1), 0, 0, each.steps);
    });
    step.UsesOnly(targets, [kept](std::span<const View> /*views*/, const View& whole, PartVisit visit) {
      for (int64_t member = 0; const compute::CtcSequence& each : kept->sequences) {
        if (whole.layout.shape.rank == 1) VisitSlice(visit, whole, 0, each.first_label, each.labels);
        if (whole.layout.shape.rank == 2)
          VisitSlice(visit, compute::SliceOf(whole, 0, member++, 1), 1, 0, each.labels);
      }
    });
  }

  // A state's step takes as long as moving some hundred bytes.
  Cost cost() const {
    return Cost::OfBytes(256 * static_cast<double>(input.shape()[0] * input.shape()[1]) *
                         static_cast<double>(states));
  }

  Tensor input;
  compute::CtcBatch batch;
  int64_t states = 1;  // of the longest target
};

}  // namespace

FOOTHILL_OPERATOR(
    CtcLoss,
    (.header = "ctc_loss", .dtypes = kFloatTypes,
     .summary = "for each sequence, the negated logarithm of the chance of all alignments with its targets"),
    (Input, logProbs), (IndexInput, targets), (IntArray, inputLengths), (IntArray, targetLengths),
    (Int64, blank), (Flag, zeroInfinity), (Output, negLogLikelihoodOut), (Output, logAlphaOut)) {
  const CtcProblem problem(logProbs, targets, inputLengths, targetLengths, blank, zeroInfinity);
  const Tensor losses = problem.PerMember(negLogLikelihoodOut);
  problem.CheckLogAlpha(logAlphaOut);
  CheckWritable(losses);
  CheckWritable(logAlphaOut);
  if (losses.IsEmpty()) return;
  const compute::CtcBatch* batch = &planner.Keep(problem.batch);
  const AddedStep step =
      planner.AddStep(std::array{losses.As(Access::kWrite), logAlphaOut.As(Access::kWrite),
                                 problem.input.As(Access::kRead), targets.As(Access::kRead)},
                      problem.cost(), [batch](std::span<const View> views) {
                        compute::CtcLoss(views[0], views[1], views[2], views[3], *batch);
                      });
  problem.DeclarePadding(step, targets, batch);
}

FOOTHILL_OPERATOR(CtcLossBackward,
                  (.header = "ctc_loss_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of the logits whose LogSoftmax is CtcLoss's logProbs"),
                  (Input, gradOut), (Input, logProbs), (IndexInput, targets), (IntArray, inputLengths),
                  (IntArray, targetLengths), (Input, negLogLikelihood), (Input, logAlpha), (Int64, blank),
                  (Flag, zeroInfinity), (Output, out)) {
  const CtcProblem problem(logProbs, targets, inputLengths, targetLengths, blank, zeroInfinity);
  // These two are computed again. They are large logarithms, so their rounding would be a large error in each
  // chance.
  problem.PerMember(negLogLikelihood);
  problem.CheckLogAlpha(logAlpha);
  const Tensor grads = problem.PerMember(gradOut);
  CheckShape(out, logProbs.shape(), "logProbs has");
  CheckWritable(out);
  if (out.IsEmpty()) return;
  Cost cost = problem.cost();
  cost += AlongAxes::CostOfPasses(out, 4);
  const compute::CtcBatch* batch = &planner.Keep(problem.batch);
  const AddedStep step =
      planner.AddStep(std::array{CtcProblem::WithBatch(out).As(Access::kWrite), grads.As(Access::kRead),
                                 problem.input.As(Access::kRead), targets.As(Access::kRead)},
                      cost, [batch](std::span<const View> views) {
                        compute::CtcLossBackward(views[0], views[1], views[2], views[3], *batch);
                      });
  problem.DeclarePadding(step, targets, batch);
}

}  // namespace foothill
