// Adds temporaries and steps to a plan, for built-in and authored operators alike.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <utility>

#include "opbase/plan/tensor.h"

namespace foothill {

class PlanBuilder;

// For saying more about a step, before the next is added. It does nothing if there was no work for one.
class AddedStep {
 public:
  AddedStep() = default;
  AddedStep(PlanBuilder& builder, Step& step) : builder_(&builder), step_(&step) {}

  AddedStep HasForm(Step::Form form) const {
    if (step_ != nullptr) step_->form = form;
    return *this;
  }

  // Input values reach the output, which is the first operand, unchanged or are not read at all, so an
  // undefined one is not yet a mistake. `steering` is the exception: the indices or mask that choose what
  // goes where, and the other members of their list.
  AddedStep OnlyMoves(const Tensor* steering = nullptr) const {
    if (step_ == nullptr) return *this;
    step_->only_moves = true;
    if (steering != nullptr) step_->steering_argument = steering->argument;
    return *this;
  }

  // It reads or writes only some pieces of `table`; see Lookup.
  template <class List>
  void LooksUp(const Tensor& table, bool combines, const List& list) const {
    LooksUp(Lookup{table.argument, table.argument, combines, {}}, list);
  }
  // For one that computes with what it reads of two, or whose table is given as two arguments.
  template <class List>
  void LooksUpBoth(const Tensor& table, const Tensor& second, bool combines, const List& list) const {
    LooksUp(Lookup{table.argument, second.argument, combines, {}}, list);
  }

  // Only some parts of `input` matter; see UsedParts.
  template <class List>
  AddedStep UsesOnly(const Tensor& input, const List& list) const;

 private:
  template <class List>
  void LooksUp(Lookup lookup, const List& list) const;

  PlanBuilder* builder_ = nullptr;
  Step* step_ = nullptr;
};

class PlanBuilder {
 public:
  explicit PlanBuilder(Plan& plan) : plan_(plan) {}

  // A dense tensor that lives from the first step that uses it, which must write it, to the last.
  Tensor Temporary(DType dtype, const Shape& shape, ArgumentName name = {"a temporary"});

  // The body gets a view for each operand.
  template <class Body>
  AddedStep AddStep(std::span<const Operand> operands, Cost cost, const Body& body) {
    for (const Operand& operand : operands) plan_.operands.push_back(operand);
    return AddBody(operands.size(), cost, body);
  }

  // A step whose views are `outs`, which have one shape, and then the inputs, broadcast to it. Nothing, if
  // that is empty.
  template <class Body>
  AddedStep AddElementwiseStep(std::span<const Tensor> outs, std::span<const Tensor* const> inputs,
                               const Body& body) {
    if (outs[0].IsEmpty()) return {};
    return AddBody(outs.size() + inputs.size(), AddElementwiseOperands(outs, inputs), body);
  }
  template <class Body>
  AddedStep AddElementwiseStep(const Tensor& out, std::initializer_list<const Tensor*> inputs,
                               const Body& body) {
    return AddElementwiseStep(std::span(&out, 1), std::span(inputs), body);
  }

  // It broadcasts, and converts as aclnnCast does.
  void AddCopy(const Tensor& to, const Tensor& from);

  // For what a step cannot capture. It lives as long as the plan or any launch of it.
  template <class T>
  T& Keep(T value) {
    const auto kept =
        std::make_shared<std::pair<T, std::shared_ptr<void>>>(std::move(value), plan_.resources);
    plan_.resources = kept;
    return kept->first;
  }

 protected:
  Plan& plan() const { return plan_; }

 private:
  Cost AddElementwiseOperands(std::span<const Tensor> outs, std::span<const Tensor* const> inputs);

  template <class Body>
  AddedStep AddBody(size_t operand_count, Cost cost, const Body& body) {
    plan_.cost += cost;
    const auto count = static_cast<uint32_t>(operand_count);
    const auto first = static_cast<uint32_t>(plan_.operands.size() - count);
    return {*this, plan_.steps.push_result([&] { return Step{first, count, StepBody(body)}; })};
  }

  Plan& plan_;
};

template <class List>
void AddedStep::LooksUp(Lookup lookup, const List& list) const {
  if (step_ == nullptr || !MayBeObserved()) return;
  lookup.list_pieces = list;
  step_->lookup = &builder_->Keep(std::move(lookup));
}

template <class List>
AddedStep AddedStep::UsesOnly(const Tensor& input, const List& list) const {
  if (step_ != nullptr && MayBeObserved())
    step_->used_parts = &builder_->Keep(UsedParts{input.argument, list, step_->used_parts});
  return *this;
}

// For listing UsedParts. `count` may be 0.
void VisitSlice(PartVisit visit, const View& whole, int axis, int64_t start, int64_t count);

}  // namespace foothill
