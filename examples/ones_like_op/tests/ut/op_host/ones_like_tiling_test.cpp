// The host layer: inference and the tiling figures, for a chip of 8 cores with 64 KiB each.
#include "foothill/testing/operator_case.h"
#include "foothill/testing/test_main.h"
#include "ones_like_tiling_data.h"

using namespace foothill::testing;

namespace {

Tiling TilingFor(ge::DataType dtype, int64_t length) {
  return OperatorCase("OnesLike")
      .Input(dtype, {length})
      .Output(dtype, {length})
      .VectorCores(8)
      .UnifiedBuffer(65536)
      .Tile();
}

}  // namespace

FOOTHILL_TEST(TheOutputIsLikeTheInput) {
  const gert::Tensor y =
      OperatorCase("OnesLike").Input(ge::DT_INT8, {2, 0, 5}).Output(ge::DT_UNDEFINED).Infer()[0];
  FOOTHILL_EXPECT(y.GetOriginShape() == gert::Shape({2, 0, 5}) && y.GetDataType() == ge::DT_INT8);
}

FOOTHILL_TEST(NoCoreGetsUnder4096Bytes) {
  FOOTHILL_EXPECT(TilingFor(ge::DT_FLOAT, 1).block_dim == 1);
  FOOTHILL_EXPECT(TilingFor(ge::DT_FLOAT, 2047).block_dim == 1);
  FOOTHILL_EXPECT(TilingFor(ge::DT_FLOAT, 2048).block_dim == 2);
  FOOTHILL_EXPECT(TilingFor(ge::DT_INT8, 32767).block_dim == 7);
  FOOTHILL_EXPECT(TilingFor(ge::DT_INT8, 1 << 30).block_dim == 8);
}

FOOTHILL_TEST(TheFirstCoresTakeTheRemainder) {
  const Tiling tiling = TilingFor(ge::DT_FLOAT, 8 * 16384 + 3);
  const auto data = tiling.As<OnesLikeTilingData>();
  FOOTHILL_EXPECT(data.formerNum == 3 && data.formerLength == 16385);
  FOOTHILL_EXPECT(data.tailNum == 5 && data.tailLength == 16384);
  FOOTHILL_EXPECT(data.formerTileNum == 3 && data.formerTileLength == 8192 && data.formerLastTileLength == 1);
  FOOTHILL_EXPECT(data.tailTileNum == 2 && data.tailTileLength == 8192 && data.tailLastTileLength == 8192);
  FOOTHILL_EXPECT(tiling.WorkspaceSize() == 16 << 20);
}

FOOTHILL_TEST(AChipWithNoCoreFails) {
  OperatorCase call("OnesLike");
  call.Input(ge::DT_FLOAT, {4}).Output(ge::DT_FLOAT, {4}).VectorCores(0);
  FOOTHILL_EXPECT(FailureOf([&] { call.Tile(); }).Says("no vector core"));
}
