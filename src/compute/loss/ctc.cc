// The forward-backward algorithm of Graves et al. (2006), on logarithms in float64. A sequence's states are
// its labels, with a blank before, between and after them.
#include "compute/loss/ctc.h"

#include <algorithm>
#include <cmath>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/elementwise/elementwise.h"
#include "compute/loss/loss_rows.h"

namespace foothill::compute {
namespace {

constexpr double kImpossible = -HUGE_VAL;

// log(e^a + e^b + e^c). Terms too small to change it cost no call.
double LogOfPathSum(double a, double b, double c) {
  constexpr double kNegligible = -37;
  if (std::isnan(a + b + c)) return NAN;
  if (b > a) std::swap(a, b);
  if (c > a) std::swap(a, c);
  double rest = 0;
  for (const double gap : {b - a, c - a}) rest += gap > kNegligible ? std::exp(gap) : 0;
  return rest == 0 ? a : a + std::log(1 + rest);
}

void CheckCtcLabels(const LossValues<int64_t>& labels, const CtcBatch& batch, int64_t class_count) {
  for (const CtcSequence& sequence : batch.sequences) {
    for (int64_t at = sequence.first_label; at < sequence.first_label + sequence.labels; ++at) {
      if (labels[at] < 0 || labels[at] >= class_count)
        FailIndex("target {} is out of the range [0, {})", labels[at], class_count);
    }
  }
}

// One sequence's states, and the paths through them. A row has a logarithm for each state.
class CtcLattice {
 public:
  CtcLattice(const View& log_probabilities, const LossValues<int64_t>& labels, const CtcBatch& batch,
             int64_t member)
      : input_(log_probabilities), member_(member), steps_(batch.sequences[member].steps) {
    const CtcSequence& sequence = batch.sequences[member];
    classes_.assign(2 * sequence.labels + 1, batch.blank);
    for (int64_t label = 0; label < sequence.labels; ++label)
      classes_[2 * label + 1] = labels[sequence.first_label + label];
  }

  int64_t steps() const { return steps_; }
  int64_t states() const { return std::ssize(classes_); }
  int64_t ClassOf(int64_t state) const { return classes_[state]; }

  // Before the first step, from where one step reaches the first two states. Mirrored, it is after the last.
  std::vector<double> Start() const {
    std::vector<double> row(states(), kImpossible);
    row[0] = 0;
    return row;
  }

  // Turns alpha, the chance of reaching each state, of the step before into that of this one.
  void Advance(std::vector<double>& alpha, int64_t step) const {
    for (int64_t state = states() - 1; state >= 0; --state) {
      alpha[state] =
          Emission(step, state) + LogOfPathSum(alpha[state], state > 0 ? alpha[state - 1] : kImpossible,
                                               MaySkipTo(state) ? alpha[state - 2] : kImpossible);
    }
  }

  // Lets each state of beta, the chance of finishing from there, move on to those that may follow it.
  void Retreat(std::vector<double>& beta) const {
    for (int64_t state = 0; state < states(); ++state) {
      beta[state] = LogOfPathSum(beta[state], state + 1 < states() ? beta[state + 1] : kImpossible,
                                 MaySkipTo(state + 2) ? beta[state + 2] : kImpossible);
    }
  }

  double LossOf(const std::vector<double>& alpha) const {
    return 0 - LogOfPathSum(alpha.back(), states() > 1 ? alpha[states() - 2] : kImpossible, kImpossible);
  }

  double Emission(int64_t step, int64_t state) const {
    const auto& strides = input_.layout.strides;
    const int64_t offset = step * strides[0] + member_ * strides[1] + classes_[state] * strides[2];
    return LossElements{input_.dtype}.Load(input_.data + offset * SizeOf(input_.dtype));
  }

 private:
  // The blank between two different labels may be left out.
  bool MaySkipTo(int64_t state) const {
    return state >= 2 && state < states() && classes_[state] != classes_[state - 2];
  }

  const View& input_;
  int64_t member_;
  int64_t steps_;
  std::vector<int64_t> classes_;
};

// Writes the rows of the steps that the sequence has. `row_of` numbers them.
void WriteCtcGradient(LogitGradientRows& rows, FunctionRef<int64_t(int64_t)> row_of,
                      const CtcLattice& lattice, std::vector<double>& occupancy, double grad,
                      bool zeroes_infinity) {
  const int64_t states = lattice.states();
  std::vector<double> alphas;
  alphas.reserve(lattice.steps() * states);
  std::vector<double> alpha = lattice.Start();
  for (int64_t step = 0; step < lattice.steps(); ++step) {
    lattice.Advance(alpha, step);
    alphas.insert(alphas.end(), alpha.begin(), alpha.end());
  }
  const double loss = lattice.LossOf(alpha);
  if (!std::isfinite(loss)) {
    for (int64_t step = 0; step < lattice.steps(); ++step)
      rows.Fill(row_of(step), zeroes_infinity && loss > 0 ? 0 : NAN);
    return;
  }
  std::vector<double> beta = lattice.Start();
  std::ranges::reverse(beta);
  for (int64_t step = lattice.steps() - 1; step >= 0; --step) {
    lattice.Retreat(beta);
    for (int64_t state = 0; state < states; ++state) {
      // Below this even float64 has no normal number, and the C library is slow.
      constexpr double kUnderflow = -708;
      const double share = alphas[step * states + state] + beta[state] + loss;
      if (share > kUnderflow) occupancy[lattice.ClassOf(state)] += std::exp(share);
      beta[state] += lattice.Emission(step, state);
    }
    for (int64_t state = 0; state < states; ++state)
      rows.SetTerm(lattice.ClassOf(state), -grad * occupancy[lattice.ClassOf(state)]);
    rows.Write(row_of(step), grad);
    for (int64_t state = 0; state < states; ++state) occupancy[lattice.ClassOf(state)] = 0;
  }
  for (int64_t state = 0; state < states; ++state) rows.SetTerm(lattice.ClassOf(state), 0);
}

}  // namespace

void CtcLoss(const View& losses, const View& log_alpha, const View& log_probabilities, const View& targets,
             const CtcBatch& batch) {
  const LossValues<int64_t> labels(targets);
  CheckCtcLabels(labels, batch, log_probabilities.layout.shape[2]);
  const int64_t steps = log_alpha.layout.shape[1];
  if (steps > 0) Fill(log_alpha, Scalar::Of(kImpossible));
  const RowMatrix alpha_rows = ClassRowsOf(log_alpha, 2);
  ParallelFor(std::ssize(batch.sequences), 1, [&](int64_t member, int64_t /*end*/) {
    const CtcLattice lattice(log_probabilities, labels, batch, member);
    RowStage stage(alpha_rows, DType::kFloat64);
    std::vector<double> alpha = lattice.Start();
    for (int64_t step = 0; step < lattice.steps(); ++step) {
      lattice.Advance(alpha, step);
      stage.Write({member * steps + step, 0, 1, lattice.states()},
                  {reinterpret_cast<std::byte*>(alpha.data()), 0, sizeof(double)});
    }
    LossElements{losses.dtype}.Store(lattice.LossOf(alpha),
                                     losses.data + member * losses.layout.strides[0] * SizeOf(losses.dtype));
  });
}

void CtcLossBackward(const View& out, const View& grad, const View& log_probabilities, const View& targets,
                     const CtcBatch& batch) {
  const Shape& shape = out.layout.shape;
  const LossValues<int64_t> labels(targets);
  CheckCtcLabels(labels, batch, shape[2]);
  const LossValues<double> grads(grad);
  const RowMatrix to = ClassRowsOf(out, 2);
  const RowMatrix from = ClassRowsOf(log_probabilities, 2);
  ParallelFor(shape[1], 1, [&](int64_t member, int64_t /*end*/) {
    const CtcLattice lattice(log_probabilities, labels, batch, member);
    const auto row_of = [&](int64_t step) { return step * shape[1] + member; };
    LogitGradientRows rows(to, from);
    std::vector<double> occupancy(shape[2]);
    WriteCtcGradient(rows, row_of, lattice, occupancy, grads[member], batch.zeroes_infinity);
    for (int64_t step = lattice.steps(); step < shape[0]; ++step) rows.Fill(row_of(step), 0);
  });
}

}  // namespace foothill::compute
