#include "ascendc/observer.h"

#include <algorithm>

#include "base/system/process.h"

namespace foothill::ascendc {

std::string ToText(Pipe pipe) {
  constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL", "FIX", "M"};
  return kNames[static_cast<int>(pipe)];
}

std::string ToText(Route route) { return Format("{}_{}", route.from, route.to); }

Use& Use::AddRows(const uint8_t* start, size_t count, size_t size, size_t pitch) {
  if (size == pitch) return Add(start, count * size);
  for (size_t row = 0; row < count; ++row) Add(start + row * pitch, size);
  return *this;
}

ByteRange Use::Bounds() const {
  ByteRange bounds = runs[0];
  for (const ByteRange& run : runs) bounds = bounds.Hull(run);
  return bounds;
}

int64_t Use::ByteCount() const {
  size_t count = 0;
  for (const ByteRange& run : runs) count += run.size();
  return static_cast<int64_t>(count);
}

std::vector<KernelObserver*>& KernelObserver::All() { return Immortal<std::vector<KernelObserver*>>(); }

}  // namespace foothill::ascendc
