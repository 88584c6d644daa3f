// The grouped matrix product of mixture-of-experts layers.
//
// Where the shapes of the lists' members tell the sizes of the groups, each group is a step of its own, and a
// group list is only compared with them. Otherwise one step reads the list and multiplies.
#include <vector>

#include "acl/error_codes/rt_error_codes.h"
#include "compute/gemm/grouped_product.h"
#include "ops/core/cube.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

using compute::GroupListKind;
using OptionalMembers = std::optional<ListArgument<Tensor>>;

// The numbers are those of groupType.
enum class GroupedAxis : int8_t { kNone = -1, kRows = 0, kDepth = 2 };

// Clients pass an empty list as readily as a null one.
void RefuseMembers(std::initializer_list<const OptionalMembers*> options) {
  for (const OptionalMembers* option : options) {
    if (*option && !(*option)->empty())
      Refuse("{} is given, but Foothill implements only the product without quantization", (*option)->name);
  }
}

// A group list, in device memory or on the host.
struct GroupList {
  std::optional<Tensor> tensor;
  std::span<const int64_t> ends;
  GroupListKind kind = GroupListKind::kEnds;

  bool IsGiven() const { return tensor || !ends.empty(); }
  int64_t size() const { return tensor ? tensor->shape()[0] : std::ssize(ends); }
};

// The UsedParts of a factor: the groups may end before it does.
struct GroupedPart {
  void operator()(std::span<const View> views, const View& whole, PartVisit visit) const {
    for (const auto& group : compute::ReadGroupList(views[list], kind, whole.layout.shape[axis], count))
      VisitSlice(visit, whole, axis, group.start, group.size);
  }

  int list;  // among the views
  int axis;
  GroupListKind kind;
  int64_t count;
};

// A matrix for each group: the members of a list, or the positions on the first axis of its one member.
class GroupMatrices {
 public:
  GroupMatrices(const char* name, std::vector<Tensor> members) : name_(name), members_(std::move(members)) {
    constexpr int64_t kMostGroups = 1 << 20;
    if (size() > kMostGroups) Refuse("{} is for {} groups, but the most is {}", name_, size(), kMostGroups);
    if (IsStacked()) return;
    for (const Tensor& member : members_) CheckRank(member, 2);
  }

  bool IsStacked() const { return members_.size() == 1 && members_[0].rank() == 3; }
  int64_t size() const { return IsStacked() ? members_[0].shape()[0] : std::ssize(members_); }
  Tensor operator[](int64_t index) const {
    return IsStacked() ? members_[0].Selected(0, index) : members_[index];
  }
  const std::vector<Tensor>& members() const { return members_; }

  void CheckCount(int64_t count) const {
    if (size() != count) Refuse("{} is for {} groups, but there are {}", name_, size(), count);
  }

  void CheckEachHas(int64_t rows, int64_t columns) const {
    for (const Tensor& member : members_) {
      CheckShape(member, IsStacked() ? Shape::Of({size(), rows, columns}) : Shape::Of({rows, columns}),
                 "the other tensors need");
    }
  }

 private:
  const char* name_;
  std::vector<Tensor> members_;
};

// Each bias as a matrix of one row.
std::vector<Tensor> BiasRows(const OptionalMembers& bias) {
  std::vector<Tensor> rows;
  if (!bias) return rows;
  for (const Tensor& member : *bias) {
    CheckRankBetween(member, 1, bias->size() == 1 ? 2 : 1);
    rows.push_back(member.WithUnitAxis(member.rank() - 1));
  }
  return rows;
}

class GroupedProduct {
 public:
  GroupedProduct(Planner& planner, const ListArgument<Tensor>& x, const ListArgument<Tensor>& weight,
                 const OptionalMembers& bias, const GroupList& list, const ListArgument<Tensor>& y)
      : planner_(planner),
        x_(x),
        weights_(weight.name, weight),
        biases_("bias", BiasRows(bias)),
        list_(list),
        y_(y) {
    for (const ListArgument<Tensor>* each : {&x, &weight, &y}) {
      if (each->empty()) Refuse("{} is an empty list", each->name);
    }
    for (const Tensor& member : x) CheckRankBetween(member, 2, kMaxRank);
    for (const Tensor& member : y) CheckWritable(member);
    if (HasBias()) biases_.CheckCount(weights_.size());
  }

  void Plan(GroupedAxis axis, int64_t split_item) {
    if (split_item < 0 || split_item > 3) Refuse("splitItem is {}, but must be from 0 to 3", split_item);
    const bool joins_results = split_item >= 2;
    if (joins_results && y_.size() != 1)
      Refuse("splitItem is {}, so y must have one member, but it has {}", split_item, y_.size());
    if (axis == GroupedAxis::kNone && list_.IsGiven()) Refuse("groupType is -1, so groupList must be null");
    if (axis == GroupedAxis::kDepth) return PlanDepthGroups();
    if (x_.size() == 1 && joins_results && list_.tensor) return PlanListedRows();
    PlanKnownRows(joins_results);
  }

 private:
  bool HasBias() const { return !biases_.members().empty(); }

  void PlanGroup(int64_t index, const Tensor& x, const Tensor& y) {
    const Tensor weight = weights_[index];
    Shape product = x.shape();
    if (product[product.rank - 1] != weight.shape()[0]) {
      Refuse("the shapes of {} and {} cannot be multiplied: the inner sizes are {} and {}", x, weight,
             product[product.rank - 1], weight.shape()[0]);
    }
    product.dims[product.rank - 1] = weight.shape()[1];
    CheckShape(y, product, "the product has");
    if (!HasBias()) return PlanProduct(planner_, x, weight, nullptr, y, {});
    const Tensor bias = biases_[index];
    CheckShape(bias.Selected(0, 0), Shape::Of({weight.shape()[1]}), "a row of the product has");
    PlanProduct(planner_, x, weight, &bias, y, {.beta = 1});
  }

  // Consecutive stretches of one axis, which cover it.
  static std::vector<Tensor> Divided(const Tensor& whole, int axis, std::span<const int64_t> sizes) {
    CheckRank(whole, 2);
    int64_t total = 0;
    for (const int64_t size : sizes) total = ExtentSum(total, size, whole.name.parameter);
    if (total != whole.shape()[axis])
      Refuse("the groups have {} positions in all, but {} has {} on axis {}", total, whole,
             whole.shape()[axis], axis);
    std::vector<Tensor> parts;
    int64_t start = 0;
    for (const int64_t size : sizes)
      parts.push_back(whole.Sliced(axis, std::exchange(start, start + size), size));
    return parts;
  }

  std::vector<int64_t> SizesOnHost() const {
    std::vector<int64_t> sizes;
    int64_t start = 0;
    for (const int64_t end : list_.ends) {
      if (end < start) Refuse("groupList[{}] is {}, but the group starts at {}", sizes.size(), end, start);
      sizes.push_back(end - std::exchange(start, end));
    }
    return sizes;
  }

  // It comes before any step that writes.
  void CompareListWith(const std::vector<int64_t>& sizes) {
    if (!list_.IsGiven()) return;
    if (list_.size() != std::ssize(sizes))
      Refuse("groupList is for {} groups, but there are {}", list_.size(), sizes.size());
    if (!list_.tensor) {
      if (SizesOnHost() != sizes)
        Refuse("groupList is [{}], but the shapes give groups of sizes [{}]", Join(list_.ends), Join(sizes));
      return;
    }
    planner_.AddStep(
        std::array{list_.tensor->As(Access::kRead)}, list_.tensor->AccessCost(),
        [kind = list_.kind, wanted = &planner_.Keep(sizes)](std::span<const View> views) {
          int64_t index = 0;
          for (const auto& group : compute::ReadGroupList(views[0], kind, INT64_MAX, std::ssize(*wanted))) {
            if (group.index != index || group.size != (*wanted)[index]) {
              Fail(ACL_ERROR_RT_AICORE_EXCEPTION,
                   "groupList[{}] gives group {} the size {}, but the shapes give group {} the size {}",
                   index, group.index, group.size, index, (*wanted)[index]);
            }
            ++index;
          }
        });
  }

  void PlanKnownRows(bool joins_results) {
    std::vector<int64_t> sizes;
    if (x_.size() == 1 && joins_results && list_.IsGiven()) {
      sizes = SizesOnHost();
    } else {
      for (const Tensor& member : x_.size() > 1 || joins_results ? x_ : y_) {
        CheckRankBetween(member, 2, kMaxRank);
        sizes.push_back(member.shape()[0]);
      }
    }
    weights_.CheckCount(std::ssize(sizes));
    const auto parts_of = [&](const ListArgument<Tensor>& list, bool is_joined) -> std::vector<Tensor> {
      if (list.size() == sizes.size()) return list;
      if (!is_joined) Refuse("{} is for {} groups, but there are {}", list.name, list.size(), sizes.size());
      return Divided(list[0], 0, sizes);
    };
    const std::vector<Tensor> xs = parts_of(x_, x_.size() == 1);
    const std::vector<Tensor> ys = parts_of(y_, joins_results);
    if (sizes.size() == 1) sizes[0] = xs[0].shape()[0];
    CompareListWith(sizes);
    for (int64_t index = 0; index < std::ssize(sizes); ++index) PlanGroup(index, xs[index], ys[index]);
  }

  void PlanListedRows() {
    const Tensor& x = x_[0];
    const Tensor& y = y_[0];
    CheckRank(x, 2);
    const Tensor& first = weights_.members()[0];
    const int64_t columns = first.shape()[first.rank() - 1];
    weights_.CheckEachHas(x.shape()[1], columns);
    biases_.CheckEachHas(1, columns);
    CheckShape(y, Shape::Of({x.shape()[0], columns}), "the product has");
    if (list_.kind != GroupListKind::kIndexedSizes) weights_.CheckCount(list_.size());
    if (y.IsEmpty()) return;
    std::vector operands = {y.As(Access::kWrite), list_.tensor->As(Access::kRead), x.As(Access::kRead)};
    for (const GroupMatrices* matrices : {&weights_, &biases_}) {
      for (const Tensor& member : matrices->members()) operands.push_back(member.As(Access::kRead));
    }
    planner_
        .AddStep(operands, ProductCost(x, first, y, x.shape()[1]),
                 [kind = list_.kind, count = weights_.size(),
                  members = weights_.members().size()](std::span<const View> views) {
                   compute::MultiplyRowGroups(
                       views[0], views[2], views.subspan(3, members), views.subspan(3 + members),
                       compute::ReadGroupList(views[1], kind, views[0].layout.shape[0], count));
                 })
        .UsesOnly(x, GroupedPart{1, 0, list_.kind, weights_.size()});
  }

  void PlanDepthGroups() {
    if (x_.size() != 1) Refuse("groupType is 2, so x must have one member, but it has {}", x_.size());
    if (HasBias()) Refuse("groupType is 2, so bias must be null");
    if (list_.kind == GroupListKind::kIndexedSizes) Refuse("groupType is 2, so groupListType must be 0 or 1");
    const Tensor& x = x_[0];
    CheckRank(x, 2);
    const GroupMatrices results(y_.name, y_);
    if (weights_.size() == 1 && list_.tensor) return PlanListedDepths(x, weights_[0], results);
    results.CheckCount(weights_.size());
    std::vector<int64_t> depths(weights_.size());
    for (int64_t index = 0; index < weights_.size(); ++index) depths[index] = weights_[index].shape()[0];
    const std::vector<Tensor> xs = Divided(x, 1, depths);
    CompareListWith(depths);
    for (int64_t index = 0; index < weights_.size(); ++index) PlanGroup(index, xs[index], results[index]);
  }

  void PlanListedDepths(const Tensor& x, const Tensor& weight, const GroupMatrices& results) {
    CheckShape(weight, Shape::Of({x.shape()[1], weight.shape()[1]}), "the other tensors need");
    results.CheckCount(list_.size());
    results.CheckEachHas(x.shape()[0], weight.shape()[1]);
    if (y_[0].IsEmpty()) return;
    std::vector operands = {list_.tensor->As(Access::kRead), x.As(Access::kRead), weight.As(Access::kRead)};
    for (const Tensor& member : y_) operands.push_back(member.As(Access::kWrite));
    planner_
        .AddStep(operands, ProductCost(x, weight, results[0], x.shape()[1]),
                 [kind = list_.kind, count = results.size()](std::span<const View> views) {
                   compute::MultiplyDepthGroups(
                       views.subspan(3), views[1], views[2],
                       compute::ReadGroupList(views[0], kind, views[1].layout.shape[1], count));
                 })
        .UsesOnly(x, GroupedPart{0, 1, list_.kind, results.size()})
        .UsesOnly(weight, GroupedPart{0, 0, list_.kind, results.size()});
  }

  Planner& planner_;
  const ListArgument<Tensor>& x_;
  GroupMatrices weights_;
  GroupMatrices biases_;
  GroupList list_;
  const ListArgument<Tensor>& y_;
};

}  // namespace

FOOTHILL_OPERATOR(
    GroupedMatmul,
    (.header = "grouped_matmul", .dtypes = kCubeTypes,
     .summary = "y[i] = x[i] @ weight[i] + bias[i], for groups of rows whose ends are on the host"),
    (InputList, x), (InputList, weight), (OptionalInputList, bias), (OptionalInputList, scale),
    (OptionalInputList, offset), (OptionalInputList, antiquantScale), (OptionalInputList, antiquantOffset),
    (OptionalIntArray, groupList), (Int64, splitItem), (OutputList, y)) {
  RefuseMembers({&scale, &offset, &antiquantScale, &antiquantOffset});
  const GroupList list = {std::nullopt, groupList.value_or(std::span<const int64_t>())};
  GroupedProduct(planner, x, weight, bias, list, y).Plan(GroupedAxis::kRows, splitItem);
}

FOOTHILL_OPERATOR(
    GroupedMatmulV4,
    (.header = "grouped_matmul_v4", .dtypes = kCubeTypes,
     .summary =
         "y[i] = x[i] @ weight[i] + bias[i], for groups of rows or of the inner axis that a tensor lists"),
    (InputList, x), (InputList, weight), (OptionalInputList, bias), (OptionalInputList, scale),
    (OptionalInputList, offset), (OptionalInputList, antiquantScale), (OptionalInputList, antiquantOffset),
    (OptionalInputList, perTokenScale), (OptionalIndexInput, groupList), (OptionalInputList, activationInput),
    (OptionalInputList, activationQuantScale), (OptionalInputList, activationQuantOffset), (Int64, splitItem),
    (Int64, groupType), (Int64, groupListType), (Int64, actType), (OutputList, y),
    (OptionalOutputList, activationFeatureOut), (OptionalOutputList, dynQuantScaleOut)) {
  RefuseMembers({&scale, &offset, &antiquantScale, &antiquantOffset, &perTokenScale, &activationInput,
                 &activationQuantScale, &activationQuantOffset, &activationFeatureOut, &dynQuantScaleOut});
  if (actType != 0)
    Refuse("actType is {}, but must be 0, since only quantized products have an activation", actType);
  if (groupType != -1 && groupType != 0 && groupType != 2)
    Refuse("groupType is {}, but must be -1 (no axis), 0 (rows) or 2 (the inner axis)", groupType);
  if (groupListType < 0 || groupListType > 2)
    Refuse("groupListType is {}, but must be 0 (ends), 1 (sizes) or 2 (indices and sizes)", groupListType);
  const GroupList list = {groupList, {}, static_cast<GroupListKind>(groupListType)};
  if (groupList) {
    const bool has_indices = list.kind == GroupListKind::kIndexedSizes;
    CheckRank(*groupList, has_indices ? 2 : 1);
    if (has_indices) CheckShape(*groupList, Shape::Of({list.size(), 2}), "groupListType 2 needs");
  }
  GroupedProduct(planner, x, weight, bias, list, y).Plan(static_cast<GroupedAxis>(groupType), splitItem);
}

FOOTHILL_OPERATOR(GroupedMatmulV5,
                  (.header = "grouped_matmul_v5", .dtypes = kCubeTypes,
                   .summary = "As GroupedMatmulV4; tuningConfig is a hint, and has no effect"),
                  (InputList, x), (InputList, weight), (OptionalInputList, bias), (OptionalInputList, scale),
                  (OptionalInputList, offset), (OptionalInputList, antiquantScale),
                  (OptionalInputList, antiquantOffset), (OptionalInputList, perTokenScale),
                  (OptionalIndexInput, groupList), (OptionalInputList, activationInput),
                  (OptionalInputList, activationQuantScale), (OptionalInputList, activationQuantOffset),
                  (Int64, splitItem), (Int64, groupType), (Int64, groupListType), (Int64, actType),
                  (OptionalIntArray, tuningConfig), (OutputList, y),
                  (OptionalOutputList, activationFeatureOut), (OptionalOutputList, dynQuantScaleOut)) {
  static_cast<void>(tuningConfig);
  FrontEndOfGroupedMatmulV4(planner, x, weight, bias, scale, offset, antiquantScale, antiquantOffset,
                            perTokenScale, groupList, activationInput, activationQuantScale,
                            activationQuantOffset, splitItem, groupType, groupListType, actType, y,
                            activationFeatureOut, dynQuantScaleOut);
}

}  // namespace foothill
