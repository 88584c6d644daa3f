#include "ops/core/pointwise.h"

#include <algorithm>

#include "base/debug/dcheck.h"
#include "compute/elementwise/elementwise.h"

namespace foothill {
namespace {

// `weak` decides only if it is of a later kind, and even then a float keeps its precision.
std::optional<DType> Dominate(std::optional<DType> strong, std::optional<DType> weak) {
  if (!strong) return weak;
  if (!weak || KindOf(*weak) <= KindOf(*strong)) return strong;
  return KindOf(*strong) == NumberKind::kFloat ? Promote(*strong, DType::kComplex64) : weak;
}

using TensorTerms = SmallVector<const Tensor*, compute::kMaxInputs>;

void CollectTensors(Terms terms, TensorTerms& tensors) {
  for (const Term& term : terms) {
    if (term.tensor != nullptr) tensors.push_back(term.tensor);
  }
  FOOTHILL_DCHECK(!tensors.empty() && terms.size() - tensors.size() <= 1);
}

Shape BroadcastAll(std::span<const Tensor* const> tensors) {
  Shape shape = tensors[0]->shape();
  for (size_t index = 1; index < tensors.size(); ++index) {
    for (const Tensor* earlier : tensors.first(index)) BroadcastShape(*earlier, *tensors[index]);
    shape = *Broadcast(shape, tensors[index]->shape());
  }
  return shape;
}

void CheckBroadcast(std::span<const Tensor* const> tensors, const Tensor& out) {
  if (std::ranges::all_of(tensors, [&](const Tensor* each) { return each->shape() == out.shape(); })) return;
  const Shape shape = BroadcastAll(tensors);
  if (out.shape() == shape) return;
  CheckShape(out, shape,
             tensors.size() > 1 ? "the operands broadcast to" : Format("{} has", tensors[0]->name).c_str());
}

// One value that must keep more precision than a half type has.
bool IsPrecise(const Term& term, DType dtype) {
  return term.number != nullptr || (term.tensor->rank() == 0 && term.tensor->dtype != dtype);
}

}  // namespace

DType ResultType(Terms terms) {
  constexpr DType kDefaultOfKind[] = {DType::kBool, DType::kInt64, DType::kFloat32, DType::kComplex64};
  std::optional<DType> by_standing[3];
  for (const Term& term : terms) {
    const DType dtype = term.tensor != nullptr
                            ? term.tensor->dtype
                            : kDefaultOfKind[static_cast<int>(KindOf(term.number->dtype()))];
    std::optional<DType>& joined = by_standing[term.tensor == nullptr ? 2 : term.tensor->rank() == 0 ? 1 : 0];
    joined = joined ? Promote(*joined, dtype) : dtype;
  }
  return *Dominate(by_standing[0], Dominate(by_standing[1], by_standing[2]));
}

const Scalar& Fitting(const ScalarArgument& parameter, DType dtype) {
  if (KindOf(parameter.dtype()) > std::max(KindOf(dtype), NumberKind::kInteger)) {
    Refuse("{} has dtype {}, which cannot scale operands of dtype {}", parameter.name, parameter.dtype(),
           dtype);
  }
  return parameter;
}

Pointwise& Pointwise::With(std::initializer_list<Scalar> parameters) {
  FOOTHILL_DCHECK(parameters.size() <= parameters_.size());
  std::ranges::copy(parameters, parameters_.begin());
  parameter_count_ = parameters.size();
  return *this;
}

const compute::Loop& Pointwise::ChooseLoop(Terms terms, DType dtype) const {
  const auto exists = [](const compute::Loop& loop) { return loop.blocks != nullptr; };
  const auto precise = std::ranges::count_if(terms, [&](const Term& term) { return IsPrecise(term, dtype); });
  if ((precise == 0 || rounds_every_term_) && exists(loops_->uniform[dtype])) return loops_->uniform[dtype];
  if (precise == 1 && terms.size() == 2 && IsPrecise(terms.begin()[1], dtype) &&
      exists(loops_->wide_second[dtype]))
    return loops_->wide_second[dtype];
  if (exists(loops_->uniform[WidenedDType(dtype)])) return loops_->uniform[WidenedDType(dtype)];
  if (KindOf(dtype) < NumberKind::kFloat && exists(loops_->uniform[DType::kFloat32]))
    return loops_->uniform[DType::kFloat32];
  Refuse("the operands promote to dtype {}, which this operator does not take", dtype);
}

AddedStep Pointwise::Plan(PlanBuilder& plan, Terms terms, std::span<const Tensor> outs) const {
  TensorTerms tensors;
  CollectTensors(terms, tensors);
  for (const Tensor& out : outs) CheckBroadcast(tensors, out);
  const compute::Loop& loop = ChooseLoop(terms, dtype_ ? *dtype_ : ResultType(terms));
  for (const Tensor& out : outs) {
    CheckHolds(out, loop.out);
    CheckWritable(out);
  }
  return AddStep(plan, loop, terms, tensors, outs);
}

Tensor Pointwise::Apply(PlanBuilder& plan, Terms terms) const {
  TensorTerms tensors;
  CollectTensors(terms, tensors);
  const compute::Loop& loop = ChooseLoop(terms, WidenedDType(dtype_ ? *dtype_ : ResultType(terms)));
  const Tensor result = plan.Temporary(loop.out, BroadcastAll(tensors));
  AddStep(plan, loop, terms, tensors, {&result, 1}).HasForm(Step::Form::kConverting);
  return result;
}

AddedStep Pointwise::AddStep(PlanBuilder& plan, const compute::Loop& chosen, Terms terms,
                             std::span<const Tensor* const> tensors, std::span<const Tensor> outs) const {
  const compute::Loop* loop = &chosen;
  FOOTHILL_DCHECK(std::ssize(terms) == loop->input_count && std::ssize(outs) == loop->output_count);
  if (outs[0].IsEmpty()) return {};
  compute::Parameters parameters{};
  for (size_t index = 0; index < parameter_count_; ++index) {
    if (KindOf(parameters_[index].dtype()) == NumberKind::kComplex &&
        KindOf(loop->in[0]) != NumberKind::kComplex) {
      Refuse("a scalar has dtype {}, but the operands are real", parameters_[index].dtype());
    }
    parameters[index] =
        converts_parameters_ ? parameters_[index].To(WidenedDType(loop->in[0])) : parameters_[index];
  }
  const auto position = static_cast<int>(std::ranges::find(terms, nullptr, &Term::tensor) - terms.begin());
  const bool has_number = tensors.size() < terms.size();
  const Scalar number = has_number ? terms.begin()[position].number->To(loop->in[position]) : Scalar();
  return plan.AddElementwiseStep(
      outs, tensors, [loop, parameters, number, position](std::span<const View> views) {
        const std::span<const View> results = views.first(loop->output_count);
        const std::span<const View> given = views.subspan(loop->output_count);
        if (position == loop->input_count) return compute::Map(*loop, results, given, parameters);
        SmallVector<View, compute::kMaxInputs> inputs;
        for (int index = 0; index < loop->input_count; ++index) {
          inputs.push_result([&] {
            return index == position ? compute::RepeatedView(number, views[0].layout.shape)
                                     : given[index < position ? index : index - 1];
          });
        }
        compute::Map(*loop, results, inputs, parameters);
      });
}

}  // namespace foothill
