// Triangular systems of equations in float32.
#pragma once

#include "base/types/view.h"

namespace foothill::compute {

struct Triangle {
  bool is_upper;
  bool has_unit_diagonal;  // which is then not read
};

// Solves a @ x = b, reading only that triangle of `a`. The views have the same batch axes. `x` is not empty,
// and no input shares memory with it.
void SolveTriangular(const View& x, const View& a, const View& b, Triangle triangle);

}  // namespace foothill::compute
