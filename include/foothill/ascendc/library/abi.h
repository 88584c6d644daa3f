// What the high-level library calls in libascendcl, under the rules of ../abi.h. Each call computes in float
// with the operators' loops, and rounds once.
#pragma once

#include "../abi.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

// Without one, a call takes what InitBuffer has left.
struct Scratch {
  Local place;
  bool is_given;
};

// Rows in the Unified Buffer, or else one value. The pitch counts elements.
struct Table {
  Local place;
  Type type;
  uint32_t rows;
  uint32_t cols;
  uint32_t pitch;
  const void* value;
};

enum class SoftMaxForm : uint8_t { kPlain, kLogarithm, kGivenStatistics, kFlash, kFlashUndivided };

// A statistic has one row for each of src, with one value repeated through it. Null ones are left out.
struct SoftMaxOperands {
  const Table* dst;
  const Table* src;
  const Table* sum = nullptr;
  const Table* max = nullptr;
  const Table* old_sum = nullptr;
  const Table* old_max = nullptr;
  const Table* old_share = nullptr;
};

void SoftMaxRows(const char* name, SoftMaxForm form, const SoftMaxOperands& operands, const Scratch& scratch);
// With `gives_sums`, dst is a statistic.
void SoftMaxGradient(const char* name, const Table& dst, const Table& gradient, const Table& src,
                     bool gives_sums, const Scratch& scratch);

// The statistics are dense columns. Null tables are left out, and without either mean it divides by the root
// mean square.
struct NormOperands {
  const Table* dst;
  const Table* src;
  const Table* gamma;
  const Table* beta = nullptr;
  const Table* mean = nullptr;
  const Table* variance = nullptr;
  const Table* rstd = nullptr;
  const Table* given_mean = nullptr;
  const Table* given_variance = nullptr;
};

void NormalizeRows(const char* name, const NormOperands& operands, bool centres, float epsilon,
                   const Scratch& scratch);

enum class Activation : uint8_t { kSwish, kGelu, kRelu, kPolynomialGelu };

// dst = activation(src), times `factor` unless that is null. `beta` is Swish's, and a null `scratch` needs
// none.
void Activate(const char* name, Activation activation, float beta, const Table& dst, const Table& src,
              const Table* factor, const Scratch* scratch);

// The extents of a scale or an offset divide those of src, and each of its values serves so many neighbours.
void QuantizeInHalf(const Table& dst, const Table& src, const Table& scale, const Table& offset,
                    const Scratch& scratch);
// (src + offset) * scale. The offset may be null.
void Dequantize(const char* name, const Table& dst, const Table& src, const Table& scale, const Table* offset,
                const Scratch& scratch);

// A mask element of 0 takes `first`.
void SelectByElements(const Table& dst, const Table& first, const Table& second, const Table& mask,
                      const Scratch& scratch);

enum class TableReduction : uint8_t { kMax, kMin, kMean, kProduct, kAny, kAll };

// dst is dense. A null `scratch` needs none.
void ReduceTable(const char* name, TableReduction reduction, Local dst, const Table& src, bool keeps_rows,
                 const Scratch* scratch);

void PadRows(Local dst, const Table& src, uint32_t left, uint32_t right, const void* value,
             const Scratch& scratch);

}  // namespace foothill::abi
#pragma GCC visibility pop
