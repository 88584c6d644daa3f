// How a mixture of experts sends copies of tokens to slots, which are rows that are grouped by expert, and
// gathers them again. Any view may be empty. A bad index or map is a fault.
#pragma once

#include <cstdint>
#include <vector>

#include "base/types/view.h"

namespace foothill::compute {

struct Route {
  int64_t token;
  int64_t slot;    // the route is dropped if there is no such row
  int64_t number;  // its place in the list that it was read from
  int64_t cell;    // the place of its probability, in row-major order
  double weight = 1;
};

using Routes = std::vector<Route>;
using RouteField = int64_t Route::*;

// In these, token t has the routes from t * top_k on. A map is [tokens, experts], with top_k true in each
// row.
Routes RoutesToExperts(const View& experts, int64_t top_k);
Routes RoutesOfMap(const View& map, int64_t top_k);
// With a map that is not empty, the cells are those of the map.
Routes RoutesToSlots(const View& slots, int64_t top_k, int64_t slot_count, const View& map);

// In these, each expert has equally many slots, and the cells are those of a map. An expert takes its own
// tokens first, and then others.
Routes PaddedRoutesOfMap(const View& map, int64_t capacity);
// Route i has slot i if `slots` is empty.
Routes PaddedRoutes(const View& tokens, const View& slots, int64_t token_count, int64_t expert_count);

void SortByToken(Routes& routes);
void WriteField(const View& out, const Routes& routes, RouteField field);

// `place` is a route's position in the view. Reading an empty view changes nothing, and an element that no
// route writes gets 0.
void ReadWeights(Routes& routes, const View& weights, RouteField place);
void WriteWeights(const View& out, const Routes& routes, RouteField place);

// Each slot has one route, and gets its token unchanged.
void CopyTokensToSlots(const View& slots, const View& tokens, const Routes& routes);
// Each row of the output gets the weighted sum over its routes.
void SumTokensInSlots(const View& slots, const View& tokens, const Routes& routes);
void SumSlotsInTokens(const View& tokens, const View& slots, const Routes& routes);
// Sets the weight of each route to the dot product of its token and its slot.
void WeighRoutes(Routes& routes, const View& tokens, const View& slots);

}  // namespace foothill::compute
