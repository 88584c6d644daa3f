// What the Matmul object calls in libascendcl. Not for kernels to use.
#pragma once

#include "../abi.h"
#include "../library_tiling.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

struct MatmulOperand {
  Type type;
  uint8_t* data = nullptr;
  uint8_t* anchor = nullptr;  // as in Local or Global
  bool is_local = false;
  bool is_transposed = false;
};

struct MatmulState {
  void Restart() {
    next_tile = 0;
    has_tile = false;
  }

  MatmulOperand a;
  MatmulOperand b;
  MatmulOperand bias;
  bool pads_result_rows;
  // The whole matrices.
  int32_t whole_m = 0;
  int32_t whole_n = 0;
  int32_t whole_ka = 0;
  int32_t whole_kb = 0;
  int32_t result_pitch = 0;  // 0 is whole_n
  // This core's part.
  int32_t m = 0;
  int32_t n = 0;
  int32_t k = 0;
  int32_t base_m = 0;
  int32_t base_n = 0;
  bool goes_across_first = false;
  bool rounds_to_hf32 = false;
  bool has_scale = false;
  float scale = 1;  // only kernels of the first release set it
  int64_t next_tile = 0;
  bool has_tile = false;
  bool computes_on_demand = false;
  int64_t awaited_count = 0;
};

// With the numbers of LayoutMode.
enum class BatchLayout : uint8_t { kNone, kNormal, kBsngd, kSbngd, kBngs1s2 };

// Fills `block`, in L1, with the Nz form of the base block with these numbers and extents.
using BlockLoader = void (*)(Local block, const void* matrix, int row, int col, int rows, int cols,
                             uint64_t user_info, uint64_t user_data);

// The rest of a Matmul object. The arrays are for A, B and C.
struct MatmulOptions {
  bool is_nz[3] = {};
  BatchLayout layouts[3] = {};
  bool splits_channels = false;
  bool has_bias_for_each_batch = true;
  bool is_direct = false;  // the cube core's own, so a vector core beside it skips the calls
  bool is_shared = false;  // the two vector cores of a block ask for one product
  BlockLoader loaders[2] = {};
  uint64_t user_info = 0;
  uint64_t user_data = 0;
  uint64_t quant_scalar = 0;
  Global quant_table = {};
  Global workspace = {};
  AscendC::tiling::TCubeTiling tiling = {};
};

// The operands have so many matrices each, and `first` times as many come before them. Steps count elements;
// 0 is that of the layout.
struct Batches {
  uint32_t counts[2];
  uint32_t first;
  uint32_t steps[3];
  bool is_packed;
};

struct Request {
  int atomic_mode;
  bool waits;
  bool will_be_awaited;
  bool is_packed;  // base block after base block
};

// Each takes the state and options of one object.
void ApplyTiling(const char* name, MatmulState& state, const MatmulOptions& options);
void MultiplyAll(MatmulState& state, const MatmulOptions& options, const MatmulOperand& result,
                 const Request& request);
void MultiplyBatches(const char* name, MatmulState& state, const MatmulOptions& options,
                     const MatmulOperand& result, const Batches& batches, const Request& request);
void WaitForMatmul(const char* name, MatmulState& state, const MatmulOptions& options, bool needs_request);
bool MultiplyNextTile(MatmulState& state, const MatmulOptions& options, bool accumulates, bool waits);
void FetchTile(MatmulState& state, const MatmulOptions& options, const MatmulOperand& result, int atomic_mode,
               bool is_packed);

}  // namespace foothill::abi
#pragma GCC visibility pop
