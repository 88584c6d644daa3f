// Vector clocks over chains of launches.
//
// A chain is launches of which each comes after the one before. A stream mostly keeps to one, but a stream
// that has waited for the end of another's chain carries that on. So a relay through a thousand streams is
// one chain, and a clock is as long as the number of things that can run side by side.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace foothill::check {

// Its launches are numbered from 1.
struct Chain {
  uint64_t id;
  uint64_t launched = 0;
  uint64_t finished = 0;
};

// The launches of a chain up to this number.
struct Point {
  bool IsFinished() const { return !chain || number <= chain->finished; }
  bool IsTip() const { return chain && number == chain->launched; }

  std::shared_ptr<Chain> chain;
  uint64_t number = 0;
};

// Finished points are left out.
class Clock {
 public:
  void Add(const Point& point);
  void Add(const Clock& other);

  // 0 if it has no point on the chain.
  uint64_t NumberOn(const Chain& chain) const;
  const std::vector<Point>& points() const { return points_; }

 private:
  std::vector<Point> points_;  // by the id of their chains
};

// A point, and all that it comes after.
struct Position {
  bool Covers(const Point& point) const {
    return point.chain && ((at.chain == point.chain && at.number >= point.number) ||
                           (after && after->NumberOn(*point.chain) >= point.number));
  }

  Clock AsClock() const;
  void Learn(const Clock& more);

  Point at;
  std::shared_ptr<const Clock> after;  // may be null
};

}  // namespace foothill::check
