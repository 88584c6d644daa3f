// What the Matmul object calls in libascendcl. Not for kernels to use.
#pragma once

#include "abi.h"
#include "library_tiling.h"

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
  float scale = 1;
  int64_t next_tile = 0;
  bool has_tile = false;
  bool computes_on_demand = false;
  int64_t awaited_count = 0;
};

void SetMatmulTiling(const char* name, MatmulState& state, const AscendC::tiling::TCubeTiling& tiling);
void MultiplyAll(MatmulState& state, const MatmulOperand& result, int atomic_mode, bool waits,
                 bool will_be_awaited);
void WaitForMatmul(const char* name, MatmulState& state, bool needs_request);
bool MultiplyNextTile(MatmulState& state, bool accumulates, bool waits);
void FetchTile(MatmulState& state, const MatmulOperand& result, int atomic_mode, bool is_packed);

}  // namespace foothill::abi
#pragma GCC visibility pop
