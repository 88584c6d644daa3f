// Operators that group the tokens of a mixture of experts by expert, and that merge the results again.
#include "compute/index/token_routing.h"

#include <algorithm>

#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

using compute::Route;
using compute::Routes;
using RoutedTensors = std::initializer_list<std::optional<Tensor>>;

// The views are the outputs and then the inputs. One that is absent is empty; the first is never absent.
template <class Body>
AddedStep AddRoutingStep(Planner& planner, RoutedTensors outputs, RoutedTensors inputs, const Body& body) {
  const Tensor absent = outputs.begin()->value().With(Layout::Dense(Shape::Of({0})));
  SmallVector<Operand, 8> operands;
  Cost cost;
  for (const auto& [tensors, access] : {std::pair(outputs, Access::kWrite), {inputs, Access::kRead}}) {
    for (const std::optional<Tensor>& given : tensors) {
      const Tensor tensor = given.value_or(absent);
      if (access == Access::kWrite) CheckWritable(tensor);
      operands.push_back(tensor.As(access));
      cost += tensor.AccessCost();
    }
  }
  return planner.AddStep(operands, cost, body);
}

// For UsedParts: the rows of the tokens or of the slots that belong to a route which is not dropped.
void VisitRoutedRows(PartVisit visit, const View& whole, const Routes& routes, compute::RouteField row,
                     int64_t slots) {
  for (const Route& route : routes) VisitSlice(visit, whole, 0, route.*row, route.slot < slots ? 1 : 0);
}

void CheckNotPadded(bool padded_mode) {
  if (padded_mode) Refuse("paddedMode is true, which is not supported");
}

void CheckTokenRows(const Tensor& tensor, int64_t rows, const Tensor& model) {
  CheckRank(model, 2);
  CheckShape(tensor, Shape::Of({rows, model.shape()[1]}), "the other arguments call for");
}

// Of one number for each route, which is below `extent`.
void CheckRouteList(const Tensor& list, int64_t routes, int64_t extent) {
  CheckShape(list, Shape::Of({routes}), "the routes have");
  if (list.dtype == DType::kInt32 && extent - 1 > INT32_MAX)
    Refuse("{} has dtype int32, which cannot hold positions up to {}", list.name, extent - 1);
}

// How many of the routes in `list` each token or expert has.
int64_t RoutesEach(const Tensor& list, int64_t owners, const char* kind) {
  CheckRank(list, 1);
  const int64_t routes = list.shape()[0];
  if (owners > 0 ? routes % owners != 0 : routes > 0)
    Refuse("{} cannot be shared equally among {} {}", list, owners, kind);
  return owners > 0 ? routes / owners : 0;
}

// The routes of each token, for the operators that may have a probability for each.
int64_t TopKOfProbs(const Tensor& slots, const std::optional<Tensor>& probs) {
  CheckRank(slots, 1);
  if (!probs) return 1;
  CheckRank(*probs, 2);
  if (probs->shape().ElementCount() != slots.shape()[0])
    Refuse("{} and {} must have equally many elements", *probs, slots);
  return probs->shape()[1];
}

// What the operators with a routing map know of the routes in a list. Without probabilities, the experts do
// not matter, and count as one.
struct MapRouting {
  MapRouting(const Planner& planner, const Tensor& list, int64_t token_count,
             const std::optional<Tensor>& map, const std::optional<Tensor>& cells, bool is_padded)
      : tokens(token_count), pads(is_padded) {
    CheckRank(list, 1);
    if (!pads) top_k = RoutesEach(list, tokens, "tokens");
    if (!cells) return;
    CheckRank(*cells, 2);
    experts = cells->shape()[1];
    CheckShape(*cells, Shape::Of({tokens, experts}), "the tokens call for");
    if (pads) {
      RoutesEach(list, experts, "experts");
      return;
    }
    if (!map) Fail(ACLNN_ERR_PARAM_NULLPTR, "the routing map is null, but {} needs it", cells->name);
    planner.CheckDType(map->name, map->dtype, {DType::kBool, DType::kInt8, DType::kUInt8});
    CheckShape(*map, cells->shape(), "the probabilities have");
    if (top_k > experts)
      Refuse("{} has {} routes for each token, but there are {} experts", list, top_k, experts);
    reads_map = true;
  }

  std::optional<Tensor> IfRead(const std::optional<Tensor>& map) const {
    return reads_map ? map : std::nullopt;
  }

  // `list` has the token of each route if they are padded, and else its slot.
  Routes Read(const View& list, const View& padded_slots, const View& map) const {
    return pads ? compute::PaddedRoutes(list, padded_slots, tokens, experts)
                : compute::RoutesToSlots(list, top_k, 0, map);
  }

  int64_t tokens;
  int64_t experts = 1;
  int64_t top_k = 0;
  bool pads;
  bool reads_map = false;
};

constexpr View kAbsentView = {nullptr, DType::kInt64, {.shape = {.rank = 1}}};

// The UsedParts of the slots, which view number `list` names.
auto ListedSlots(int list, int64_t top_k) {
  return [=](std::span<const View> views, const View& whole, PartVisit visit) {
    const int64_t slots = whole.layout.shape[0];
    VisitRoutedRows(visit, whole, compute::RoutesToSlots(views[list], top_k, slots, kAbsentView),
                    &Route::slot, slots);
  };
}

int64_t RestoredTokenCount(std::span<const int64_t> restore_shape, const Tensor& tokens) {
  CheckRank(tokens, 2);
  if (!std::ranges::equal(restore_shape, tokens.shape().extents()))
    Refuse("restoreShape is [{}], which is not the shape of {}", Join(restore_shape), tokens);
  return restore_shape[0];
}

void CheckGivenWith(const std::optional<Tensor>& needed, const char* name,
                    const std::optional<Tensor>& given) {
  if (given && !needed) Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but {} is given", name, given->name);
}

// The views are the gradients of the slots and the probabilities, then that of the tokens, the slots and the
// probabilities.
void UnpermuteBackward(std::span<const View> views, Routes routes) {
  compute::ReadWeights(routes, views[4], &Route::cell);
  compute::SumTokensInSlots(views[0], views[2], routes);
  compute::WeighRoutes(routes, views[2], views[3]);
  compute::WriteWeights(views[1], routes, &Route::cell);
}

}  // namespace

FOOTHILL_OPERATOR(
    MoeTokenPermute,
    (.header = "moe_token_permute", .dtypes = kFloatTypes | DTypeSet{DType::kInt8},
     .summary = "a copy of each token for each of its experts, sorted by expert; the row of each copy"),
    (Input, tokens), (IndexInput, indices), (Int64, numOutTokens), (Flag, paddedMode),
    (Output, permuteTokensOut), (IndexOutput, sortedIndicesOut)) {
  CheckNotPadded(paddedMode);
  CheckRank(tokens, 2);
  CheckRankBetween(indices, 1, 2);
  if (indices.shape()[0] != tokens.shape()[0]) Refuse("{} must have a row for each of {}", indices, tokens);
  const int64_t routes = indices.shape().ElementCount();
  int64_t kept =
      numOutTokens > 0 ? std::min(numOutTokens, routes) : std::max<int64_t>(routes + numOutTokens, 0);
  // torch_npu passes 0 for none too, having added the number of routes itself.
  if (numOutTokens == 0 && permuteTokensOut.shape()[0] == 0) kept = 0;
  CheckDTypeMatches(permuteTokensOut, tokens);
  CheckTokenRows(permuteTokensOut, kept, tokens);
  CheckRouteList(sortedIndicesOut, routes, routes);
  const int64_t top_k = indices.rank() == 2 ? indices.shape()[1] : 1;
  AddRoutingStep(planner, {permuteTokensOut, sortedIndicesOut}, {tokens, indices},
                 [top_k](std::span<const View> views) {
                   const Routes all = compute::RoutesToExperts(views[3], top_k);
                   compute::CopyTokensToSlots(views[0], views[2], all);
                   compute::WriteField(views[1], all, &Route::slot);
                 })
      .UsesOnly(tokens, [top_k, kept](std::span<const View> views, const View& whole, PartVisit visit) {
        VisitRoutedRows(visit, whole, compute::RoutesToExperts(views[3], top_k), &Route::token, kept);
      });
}

FOOTHILL_OPERATOR(MoeTokenPermuteGrad,
                  (.header = "moe_token_permute_grad", .dtypes = kFloatTypes,
                   .summary = "out = for each token, the sum of the gradients of its numTopk copies"),
                  (Input, permutedOutputGrad), (IndexInput, sortedIndices), (Int64, numTopk),
                  (Flag, paddedMode), (Output, out)) {
  CheckNotPadded(paddedMode);
  if (numTopk < 1) Refuse("numTopk is {}, but must be positive", numTopk);
  RoutesEach(sortedIndices, numTopk, "choices of a token");
  CheckTokenRows(out, sortedIndices.shape()[0] / numTopk, permutedOutputGrad);
  AddRoutingStep(planner, {out}, {permutedOutputGrad, sortedIndices}, [numTopk](std::span<const View> views) {
    compute::SumSlotsInTokens(
        views[0], views[1], compute::RoutesToSlots(views[2], numTopk, views[1].layout.shape[0], kAbsentView));
  }).UsesOnly(permutedOutputGrad, ListedSlots(2, numTopk));
}

FOOTHILL_OPERATOR(
    MoeTokenUnpermute,
    (.header = "moe_token_unpermute", .dtypes = kFloatTypes,
     .summary = "out = for each token, the sum of the rows that sortedIndices lists, times their probs"),
    (Input, permutedTokens), (IndexInput, sortedIndices), (OptionalInput, probsOptional), (Flag, paddedMode),
    (OptionalIntArray, restoreShapeOptional), (Output, out)) {
  static_cast<void>(restoreShapeOptional);  // only the padded mode has a use for it
  CheckNotPadded(paddedMode);
  const int64_t top_k = TopKOfProbs(sortedIndices, probsOptional);
  CheckTokenRows(out, probsOptional.value_or(sortedIndices).shape()[0], permutedTokens);
  AddRoutingStep(planner, {out}, {permutedTokens, sortedIndices, probsOptional},
                 [top_k](std::span<const View> views) {
                   Routes routes =
                       compute::RoutesToSlots(views[2], top_k, views[1].layout.shape[0], kAbsentView);
                   compute::ReadWeights(routes, views[3], &Route::cell);
                   compute::SumSlotsInTokens(views[0], views[1], routes);
                 })
      .UsesOnly(permutedTokens, ListedSlots(2, top_k));
}

FOOTHILL_OPERATOR(MoeTokenUnpermuteGrad,
                  (.header = "moe_token_unpermute_grad", .dtypes = kFloatTypes,
                   .summary = "the gradients of MoeTokenUnpermute's permutedTokens and probs"),
                  (OptionalInput, permutedTokens), (Input, unpermutedTokensGrad), (IndexInput, sortedIndices),
                  (OptionalInput, probsOptional), (Flag, paddedMode),
                  (OptionalIntArray, restoreShapeOptional), (Output, permutedTokensGradOut),
                  (OptionalOutput, probsGradOut)) {
  static_cast<void>(restoreShapeOptional);  // only the padded mode has a use for it
  CheckNotPadded(paddedMode);
  const int64_t top_k = TopKOfProbs(sortedIndices, probsOptional);
  CheckTokenRows(unpermutedTokensGrad, probsOptional.value_or(sortedIndices).shape()[0],
                 permutedTokensGradOut);
  if (permutedTokens) CheckShape(permutedTokensGradOut, permutedTokens->shape(), "permutedTokens has");
  CheckGivenWith(permutedTokens, "permutedTokens", probsOptional);
  const bool has_probs_grad = probsOptional && probsGradOut;
  if (has_probs_grad) CheckShape(*probsGradOut, probsOptional->shape(), "probsOptional has");
  const AddedStep step = AddRoutingStep(
      planner, {permutedTokensGradOut, has_probs_grad ? probsGradOut : std::nullopt},
      {unpermutedTokensGrad, has_probs_grad ? permutedTokens : std::nullopt, probsOptional, sortedIndices},
      [top_k](std::span<const View> views) {
        UnpermuteBackward(views,
                          compute::RoutesToSlots(views[5], top_k, views[0].layout.shape[0], kAbsentView));
      });
  if (permutedTokens) step.UsesOnly(*permutedTokens, ListedSlots(5, top_k));
  // torch_npu returns this output even then.
  if (probsGradOut && !probsOptional) Fill(planner, *probsGradOut, Scalar::Of(0));
}

FOOTHILL_OPERATOR(
    MoeTokenPermuteWithRoutingMap,
    (.header = "moe_token_permute_with_routing_map", .dtypes = kFloatTypes,
     .summary = "MoeTokenPermute, with a mask of each token's experts; the probs in the same order"),
    (Input, tokens), (AnyInput, routingMap), (OptionalInput, probsOptional), (Int64, numOutTokens),
    (Flag, dropAndPad), (Output, permuteTokensOut), (OptionalOutput, permuteProbsOutOptional),
    (IndexOutput, sortedIndicesOut)) {
  planner.CheckDType(routingMap.name, routingMap.dtype, {DType::kBool, DType::kInt8, DType::kUInt8});
  CheckRank(tokens, 2);
  CheckRank(routingMap, 2);
  if (routingMap.shape()[0] != tokens.shape()[0])
    Refuse("{} must have a row for each of {}", routingMap, tokens);
  if (numOutTokens < 0) Refuse("numOutTokens is {}, but must not be negative", numOutTokens);
  const int64_t owners = routingMap.shape()[dropAndPad ? 1 : 0];
  const int64_t each = owners > 0 ? numOutTokens / owners : 0;
  if (each > routingMap.shape()[dropAndPad ? 0 : 1])
    Refuse("numOutTokens is {}, which is more than {} has elements", numOutTokens, routingMap);
  const int64_t routes = each * owners;
  CheckDTypeMatches(permuteTokensOut, tokens);
  CheckTokenRows(permuteTokensOut, routes, tokens);
  CheckRouteList(sortedIndicesOut, routes, dropAndPad ? tokens.shape()[0] : routes);
  CheckGivenWith(permuteProbsOutOptional, "permuteProbsOutOptional", probsOptional);
  if (probsOptional) {
    CheckShape(*probsOptional, routingMap.shape(), "routingMap has");
    CheckRouteList(*permuteProbsOutOptional, routes, 0);
  }
  AddRoutingStep(planner,
                 {permuteTokensOut, probsOptional ? permuteProbsOutOptional : std::nullopt, sortedIndicesOut},
                 {tokens, routingMap, probsOptional}, [each, dropAndPad](std::span<const View> views) {
                   Routes all = dropAndPad ? compute::PaddedRoutesOfMap(views[4], each)
                                           : compute::RoutesOfMap(views[4], each);
                   compute::CopyTokensToSlots(views[0], views[3], all);
                   compute::ReadWeights(all, views[5], &Route::cell);
                   compute::WriteWeights(views[1], all, &Route::slot);
                   compute::WriteField(views[2], all, dropAndPad ? &Route::token : &Route::slot);
                 });
}

FOOTHILL_OPERATOR(MoeTokenPermuteWithRoutingMapGrad,
                  (.header = "moe_token_permute_with_routing_map_grad", .dtypes = kFloatTypes,
                   .summary = "the gradients of MoeTokenPermuteWithRoutingMap's tokens and probs"),
                  (Input, permutedTokenOutputGrad), (OptionalInput, permutedProbsOutputGradOptional),
                  (IndexInput, sortedIndices), (OptionalAnyInput, routingMapOptional), (Int64, expertsNum),
                  (Int64, tokensNum), (Flag, dropAndPad), (Output, tokensGradOut),
                  (OptionalOutput, probsGradOutOptional)) {
  const std::optional<Tensor>& probs_grad = permutedProbsOutputGradOptional;
  CheckTokenRows(tokensGradOut, tokensNum, permutedTokenOutputGrad);
  CheckRouteList(sortedIndices, permutedTokenOutputGrad.shape()[0], 0);
  CheckGivenWith(probsGradOutOptional, "probsGradOutOptional", probs_grad);
  const std::optional<Tensor> cells = probs_grad ? probsGradOutOptional : std::nullopt;
  if (probs_grad && cells) {
    CheckShape(*probs_grad, sortedIndices.shape(), "sortedIndices has");
    CheckShape(*cells, Shape::Of({tokensNum, expertsNum}), "tokensNum and expertsNum give");
  }
  const MapRouting routing(planner, sortedIndices, tokensNum, routingMapOptional, cells, dropAndPad);
  AddRoutingStep(planner, {tokensGradOut, cells},
                 {permutedTokenOutputGrad, probs_grad, sortedIndices, routing.IfRead(routingMapOptional)},
                 [routing](std::span<const View> views) {
                   Routes routes = routing.Read(views[4], kAbsentView, views[5]);
                   compute::SumSlotsInTokens(views[0], views[2], routes);
                   compute::ReadWeights(routes, views[3], &Route::slot);
                   compute::WriteWeights(views[1], routes, &Route::cell);
                 });
}

FOOTHILL_OPERATOR(
    MoeTokenUnpermuteWithRoutingMap,
    (.header = "moe_token_unpermute_with_routing_map", .dtypes = kFloatTypes,
     .summary = "MoeTokenUnpermute, with probs for all experts; the row, token and prob of each route"),
    (Input, permutedTokens), (IndexInput, sortedIndices), (OptionalAnyInput, routingMapOptional),
    (OptionalInput, probsOptional), (Flag, dropAndPad), (IntArray, restoreShape), (Output, unpermutedTokens),
    (IndexOutput, outIndex), (IndexOutput, permuteTokenId), (OptionalOutput, permuteProbs)) {
  const int64_t tokens = RestoredTokenCount(restoreShape, unpermutedTokens);
  const MapRouting routing(planner, sortedIndices, tokens, routingMapOptional, probsOptional, dropAndPad);
  const int64_t routes = sortedIndices.shape()[0];
  CheckTokenRows(permutedTokens, routes, unpermutedTokens);
  CheckRouteList(outIndex, routes, routes);
  CheckRouteList(permuteTokenId, routes, tokens);
  const std::optional<Tensor> route_probs = probsOptional ? permuteProbs : std::nullopt;
  if (route_probs) CheckRouteList(*route_probs, routes, 0);
  AddRoutingStep(planner, {unpermutedTokens, outIndex, permuteTokenId, route_probs},
                 {permutedTokens, sortedIndices, routing.IfRead(routingMapOptional), probsOptional},
                 [routing](std::span<const View> views) {
                   Routes all = routing.Read(views[5], kAbsentView, views[6]);
                   compute::ReadWeights(all, views[7], &Route::cell);
                   compute::SumSlotsInTokens(views[0], views[4], all);
                   compute::WriteWeights(views[3], all, &Route::number);
                   if (routing.pads) compute::SortByToken(all);
                   compute::WriteField(views[1], all, &Route::slot);
                   compute::WriteField(views[2], all, &Route::token);
                 });
}

FOOTHILL_OPERATOR(MoeTokenUnpermuteWithRoutingMapGrad,
                  (.header = "moe_token_unpermute_with_routing_map_grad", .dtypes = kFloatTypes,
                   .summary = "the gradients of MoeTokenUnpermuteWithRoutingMap's permutedTokens and probs"),
                  (Input, unpermutedTokensGrad), (IndexInput, outIndex), (IndexInput, permuteTokenId),
                  (OptionalAnyInput, routingMapOptional), (OptionalInput, permutedTokensOptional),
                  (OptionalInput, probsOptional), (Flag, dropAndPad), (IntArray, restoreShape),
                  (Output, permutedTokensGradOut), (OptionalOutput, probsGradOutOptional)) {
  const int64_t tokens = RestoredTokenCount(restoreShape, unpermutedTokensGrad);
  const MapRouting routing(planner, outIndex, tokens, routingMapOptional, probsOptional, dropAndPad);
  CheckShape(permuteTokenId, outIndex.shape(), "outIndex has");
  CheckTokenRows(permutedTokensGradOut, outIndex.shape()[0], unpermutedTokensGrad);
  const std::optional<Tensor> probs_grad = probsOptional ? probsGradOutOptional : std::nullopt;
  CheckGivenWith(permutedTokensOptional, "permutedTokensOptional", probs_grad);
  if (probsOptional && probs_grad && permutedTokensOptional) {
    CheckShape(*probs_grad, probsOptional->shape(), "probsOptional has");
    CheckShape(*permutedTokensOptional, permutedTokensGradOut.shape(), "its gradient has");
  }
  AddRoutingStep(planner, {permutedTokensGradOut, probs_grad},
                 {unpermutedTokensGrad, probs_grad ? permutedTokensOptional : std::nullopt, probsOptional,
                  dropAndPad ? permuteTokenId : outIndex, outIndex, routing.IfRead(routingMapOptional)},
                 [routing](std::span<const View> views) {
                   UnpermuteBackward(views, routing.Read(views[5], views[6], views[7]));
                 });
}

}  // namespace foothill
