#include "compute/index/slices.h"

namespace foothill::compute {

IndexedView SlicesAt(const View& table, int axis, std::span<const int64_t> positions) {
  View origins = table;
  origins.layout.shape.dims[axis] = std::ssize(positions);
  origins.layout.strides[axis] = 0;
  View indices = {reinterpret_cast<std::byte*>(const_cast<int64_t*>(positions.data())),
                  DType::kInt64,
                  {.shape = origins.layout.shape}};
  indices.layout.strides[axis] = positions.size() > 1 ? 1 : 0;
  return {origins, indices, table.layout.strides[axis] * SizeOf(table.dtype)};
}

void TakeSlices(const View& out, const View& table, int axis, std::span<const int64_t> positions) {
  if (!out.layout.shape.IsEmpty()) GatherIndexed(out, SlicesAt(table, axis, positions));
}

void PutSlices(const View& table, int axis, std::span<const int64_t> positions, const View& in) {
  if (in.layout.shape.IsEmpty()) return;
  ScatterIndexed(table, SlicesAt(table, axis, positions), in, axis, ScatterMode::kAssign);
}

bool ForEachPieceOfSlices(const View& table, int axis, std::span<const int64_t> positions, int64_t limit,
                          PieceVisit visit) {
  if (positions.empty() || table.layout.shape.IsEmpty()) return true;
  const IndexedView slices = SlicesAt(table, axis, positions);
  // A dense other side gives the longest pieces.
  const View other = {table.data, table.dtype, Layout::Dense(slices.indices.layout.shape)};
  return ForEachIndexedPiece(other, slices, limit,
                             [&](ByteRange /*visited*/, ByteRange indexed) { visit({}, indexed); });
}

}  // namespace foothill::compute
