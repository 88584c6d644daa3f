// Whole slices of a table, at positions along one axis that are in range. Views and lists may be empty.
#pragma once

#include <cstdint>
#include <span>

#include "compute/index/indexing.h"

namespace foothill::compute {

// Neither is empty here. The visited view has the shape of the result's `indices`.
IndexedView SlicesAt(const View& table, int axis, std::span<const int64_t> positions);

// `out` and `in` have a slice for each position, and the dtype of the table.
void TakeSlices(const View& out, const View& table, int axis, std::span<const int64_t> positions);
void PutSlices(const View& table, int axis, std::span<const int64_t> positions, const View& in);

// As ForEachIndexedPiece, with nothing on the visited side.
bool ForEachPieceOfSlices(const View& table, int axis, std::span<const int64_t> positions, int64_t limit,
                          PieceVisit visit);

}  // namespace foothill::compute
