// Element-wise work on views of any strides. All have one shape (broadcasting is stride 0), which is not
// empty. An input either is the very same elements as an output or shares no memory with it.
#pragma once

#include <span>

#include "base/types/scalar.h"
#include "base/types/view.h"
#include "compute/core/loop.h"

namespace foothill::compute {

// outs = loop(inputs). Views whose dtype is not the loop's are converted on the way, a tile at a time.
void Map(const Loop& loop, std::span<const View> outs, std::span<const View> inputs,
         const Parameters& parameters);

// Converts if the dtypes differ.
void Copy(const View& out, const View& in);
void Fill(const View& out, const Scalar& value);

// In float16 and float32, an infinity becomes the largest finite number of its sign, and NaN becomes 0.
// Other dtypes stay as they are, and the view may be empty.
void Saturate(const View& values);

// A read-only view that shows `value` at every index of `shape`.
View RepeatedView(const Scalar& value, const Shape& shape);

}  // namespace foothill::compute
