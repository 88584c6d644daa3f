#include "check/state/clock.h"

#include <algorithm>

namespace foothill::check {
namespace {

uint64_t IdOf(const Point& point) { return point.chain->id; }

}  // namespace

void Clock::Add(const Point& point) {
  if (point.IsFinished()) return;
  const auto known = std::ranges::lower_bound(points_, IdOf(point), {}, IdOf);
  if (known == points_.end() || known->chain != point.chain) {
    points_.insert(known, point);
  } else {
    known->number = std::max(known->number, point.number);
  }
}

void Clock::Add(const Clock& other) {
  std::erase_if(points_, [](const Point& point) { return point.IsFinished(); });
  for (const Point& point : other.points_) Add(point);
}

uint64_t Clock::NumberOn(const Chain& chain) const {
  const auto known = std::ranges::lower_bound(points_, chain.id, {}, IdOf);
  return known != points_.end() && known->chain.get() == &chain ? known->number : 0;
}

Clock Position::AsClock() const {
  Clock clock;
  if (after) clock.Add(*after);
  clock.Add(at);
  return clock;
}

void Position::Learn(const Clock& more) {
  if (std::ranges::all_of(more.points(),
                          [&](const Point& each) { return each.IsFinished() || Covers(each); }))
    return;
  Clock clock = after ? *after : Clock();
  clock.Add(more);
  after = std::make_shared<Clock>(std::move(clock));
}

}  // namespace foothill::check
