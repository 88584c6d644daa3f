// What the cube unit's instructions call in libascendcl, under the rules of ../abi.h.
#pragma once

#include "../abi.h"
#include "parameters.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

struct Image {
  uint16_t height;
  uint16_t width;
  uint8_t padding[4];  // left, right, top, bottom
};

// What instructions set for later ones.
struct CubeRegisters {
  Image images[2] = {};  // by FmatrixMode
  uint32_t filler = 0;   // the bits of an element
  bool rounds_to_hf32 = false;
  uint16_t matrix_count = 1;
  uint16_t source_matrix_stride = 0;
  uint16_t target_matrix_stride = 0;
  uint64_t quant_scalar = 0;
  Local quant_table = {};
  // Of the last Mmad and the last Fixpipe.
  bool product_has_unit_flag = false;
  bool fixpipe_has_unit_flag = false;
};

CubeRegisters& CubeRegistersOf(const char* name);

void CopyBlocks(Local dst, Type dst_type, Local src, Type src_type, const AscendC::DataCopyParams& params,
                const AscendC::DataCopyEnhancedParams& modes);
void CopyToFractals(const char* name, Local dst, Place src, Type type, const AscendC::Nd2NzParams& params);
void CopyFromFractals(Global dst, Local src, Type type, const AscendC::Nz2NdParamsFull& params);
// Each 16 elements of src become a fractal of equal rows. The length and the gaps count those and fractals.
void SpreadToFractals(Local dst, Local src, Type type, const AscendC::DataCopyParams& params);
void FillBlocks(const char* name, Local dst, uint32_t repeats, uint32_t length, uint32_t gap,
                const void* value, uint32_t value_size);

void LoadFractals(const char* name, Local dst, Place src, Type type, const AscendC::LoadData2DParams& params);
void LoadSquares(const char* name, Local dst, Local src, Type type,
                 const AscendC::LoadData2dTransposeParams& params);
// The image and the filler are those of the registers.
void LoadPatches(const char* name, Local dst, Local src, Type type,
                 const AscendC::LoadData3DParamsV2<uint32_t>& params);
void LoadPatchFractals(Local dst, Local src, Type type, const AscendC::LoadData3DParamsV1<uint32_t>& params);

struct Typed {
  Local place;
  Type type;
};

// `bias` may be null.
void MultiplyFractals(const char* name, const Typed& c, const Typed& a, const Typed& b, const Local* bias,
                      const AscendC::MmadParams& params);
// `table` has a parameter for each column, and may be null.
void WriteSums(const char* name, Place dst, Type dst_type, const Typed& src, const Local* table,
               const AscendC::FixpipeParamsV220& params, bool to_rows);

}  // namespace foothill::abi
#pragma GCC visibility pop
