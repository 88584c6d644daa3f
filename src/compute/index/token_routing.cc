#include "compute/index/token_routing.h"

#include <algorithm>
#include <utility>

#include "acl/error_codes/rt_error_codes.h"
#include "base/util/error.h"
#include "compute/index/host_lists.h"
#include "compute/index/linked_rows.h"
#include "compute/index/slices.h"
#include "compute/sort/sort.h"

namespace foothill::compute {
namespace {

// The true cells of a map, in row-major order.
std::vector<int64_t> ChosenCells(const View& map, int64_t top_k) {
  const std::vector<uint8_t> flags = ReadList<uint8_t>(map);
  const int64_t experts = map.layout.shape[1];
  std::vector<int64_t> cells;
  for (int64_t start = 0; start < std::ssize(flags); start += experts) {
    const int64_t before = std::ssize(cells);
    for (int64_t cell = start; cell < start + experts; ++cell) {
      if (flags[cell] != 0) cells.push_back(cell);
    }
    if (std::ssize(cells) - before != top_k) {
      Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "row {} of routingMap chooses {} experts, but each must choose {}",
           start / experts, std::ssize(cells) - before, top_k);
    }
  }
  return cells;
}

std::vector<RowLink> LinksOfRoutes(const Routes& routes, RouteField to, RouteField from, const View& slots) {
  std::vector<RowLink> links;
  links.reserve(routes.size());
  for (const Route& route : routes) {
    if (route.slot < slots.layout.shape[0]) links.push_back({route.*to, route.*from, route.weight});
  }
  return links;
}

}  // namespace

Routes RoutesToExperts(const View& experts, int64_t top_k) {
  const std::vector<int64_t> keys = ReadList<int64_t>(experts);
  if (keys.empty()) return {};
  const Shape line = Shape::Of({std::ssize(keys)});
  std::vector<int64_t> order(keys.size());
  const View order_view = ViewOfList(order, line);
  RankRows(nullptr, &order_view, ViewOfList(keys, line), 1, Ranking::kAscending);
  Routes routes(keys.size());
  for (int64_t slot = 0; const int64_t number : order)
    routes[number] = {number / top_k, slot++, number, number};
  return routes;
}

Routes RoutesOfMap(const View& map, int64_t top_k) {
  const std::vector<int64_t> cells = ChosenCells(map, top_k);
  std::vector<int64_t> experts = cells;
  for (int64_t& expert : experts) expert %= map.layout.shape[1];
  Routes routes = RoutesToExperts(ViewOfList(experts, Shape::Of({std::ssize(experts)})), top_k);
  for (Route& route : routes) route.cell = cells[route.number];
  return routes;
}

Routes RoutesToSlots(const View& slots, int64_t top_k, int64_t slot_count, const View& map) {
  const int64_t extent = std::max(slot_count, slots.layout.shape.ElementCount());
  const std::vector<int64_t> cells = ChosenCells(map, top_k);
  Routes routes;
  for (const int64_t slot : ListIndices(slots, extent)) {
    const int64_t number = std::ssize(routes);
    routes.push_back({number / top_k, slot, number, cells.empty() ? number : cells[number]});
  }
  return routes;
}

Routes PaddedRoutesOfMap(const View& map, int64_t capacity) {
  const std::vector<uint8_t> flags = ReadList<uint8_t>(map);
  const int64_t tokens = map.layout.shape[0];
  const int64_t experts = map.layout.shape[1];
  Routes routes;
  for (int64_t expert = 0; capacity > 0 && expert < experts; ++expert) {
    for (const bool is_chosen : {true, false}) {
      for (int64_t token = 0; token < tokens && std::ssize(routes) < (expert + 1) * capacity; ++token) {
        const int64_t cell = token * experts + expert;
        if ((flags[cell] != 0) == is_chosen)
          routes.push_back({token, std::ssize(routes), std::ssize(routes), cell});
      }
    }
  }
  return routes;
}

Routes PaddedRoutes(const View& tokens, const View& slots, int64_t token_count, int64_t expert_count) {
  const int64_t count = tokens.layout.shape.ElementCount();
  const std::vector<int64_t> given_slots = ListIndices(slots, count);
  Routes routes;
  for (const int64_t token : ListIndices(tokens, token_count)) {
    const int64_t number = std::ssize(routes);
    const int64_t slot = given_slots.empty() ? number : given_slots[number];
    routes.push_back({token, slot, number, token * expert_count + slot / (count / expert_count)});
  }
  return routes;
}

void SortByToken(Routes& routes) {
  std::ranges::sort(routes, {}, [](const Route& route) { return std::pair(route.token, route.number); });
}

void WriteField(const View& out, const Routes& routes, RouteField field) {
  std::vector<int64_t> values(routes.size());
  std::ranges::transform(routes, values.begin(), field);
  WriteList(out, values);
}

void ReadWeights(Routes& routes, const View& weights, RouteField place) {
  const std::vector<double> values = ReadList<double>(weights);
  if (values.empty()) return;
  for (Route& route : routes) route.weight = values[route.*place];
}

void WriteWeights(const View& out, const Routes& routes, RouteField place) {
  std::vector<double> values(out.layout.shape.ElementCount());
  if (values.empty()) return;
  for (const Route& route : routes) values[route.*place] += route.weight;
  WriteList(out, values);
}

void CopyTokensToSlots(const View& slots, const View& tokens, const Routes& routes) {
  std::vector<int64_t> rows(slots.layout.shape[0]);
  for (const Route& route : routes) {
    if (route.slot < std::ssize(rows)) rows[route.slot] = route.token;
  }
  TakeSlices(slots, tokens, 0, rows);
}

void SumTokensInSlots(const View& slots, const View& tokens, const Routes& routes) {
  PoolLinkedRows(slots, tokens, LinksOfRoutes(routes, &Route::slot, &Route::token, slots), RowPooling::kSum);
}

void SumSlotsInTokens(const View& tokens, const View& slots, const Routes& routes) {
  PoolLinkedRows(tokens, slots, LinksOfRoutes(routes, &Route::token, &Route::slot, slots), RowPooling::kSum);
}

void WeighRoutes(Routes& routes, const View& tokens, const View& slots) {
  std::vector<RowLink> links = LinksOfRoutes(routes, &Route::token, &Route::slot, slots);
  WeighByDotProducts(links, tokens, slots);
  for (size_t next = 0; Route & route : routes)
    route.weight = route.slot < slots.layout.shape[0] ? links[next++].weight : 0;
}

}  // namespace foothill::compute
