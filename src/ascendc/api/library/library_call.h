// What the calls of the high-level library share: checking their tables, and computing on copies in float.
#pragma once

#include <initializer_list>

#include "ascendc/api/cube/stored_matrix.h"
#include "foothill/ascendc/library/abi.h"

namespace foothill::ascendc {

class LibraryCall {
 public:
  struct Named {
    const char* role;
    const abi::Table* table;  // null is left out
    bool is_followed = true;  // of a source: whether its undefined elements make the result undefined
  };

  explicit LibraryCall(const char* name) : core_(Core::Executing(name)), frame_(core_.work_space) {}

  Core& core() const { return core_; }

  // Faults unless the tables fit and the scratch has `scratch_size` bytes, and tells observers of them. False
  // if there is nothing to do. Each row of a result is made of the same row of the sources that have as many,
  // and with `is_elementwise` each element of the same element.
  bool Start(std::initializer_list<Named> results, std::initializer_list<Named> sources,
             const abi::Scratch* scratch, int64_t scratch_size, bool is_elementwise = false);

  // All views are of float, and last as long as the call.
  View New(int64_t rows, int64_t cols) { return frame_.TakeMatrix(DType::kFloat32, rows, cols); }
  View Load(const abi::Table& table);
  // The same for values that are only read, which may stay where they are.
  View Read(const abi::Table& table);
  // Where to compute `dst` a row at a time from the same row of `source`. Store must follow.
  View TargetOf(const abi::Table& dst, const View& source);
  // Each value serves as many neighbours as it takes to fill the extents.
  View LoadSpread(const char* role, const abi::Table& table, int64_t rows, int64_t cols);
  // The first column, for a statistic.
  View LoadColumn(abi::Table table) { return table.cols = 1, Load(table); }
  // The values broadcast to the table, which may be null.
  void Store(const abi::Table* table, const View& values);

  // out = loops(inputs), which broadcast to it.
  static View Apply(const View& out, compute::loops::Loops& loops, std::initializer_list<View> inputs,
                    float parameter = 1);
  // It lasts as long as the call.
  View Constant(float value);

 private:
  void CheckScratch(const abi::Scratch& scratch, int64_t size);

  Core& core_;
  WorkSpace::Frame frame_;
};

inline std::span<float> FloatsOf(const View& dense) {
  return {reinterpret_cast<float*>(dense.data), static_cast<size_t>(dense.layout.shape.ElementCount())};
}

}  // namespace foothill::ascendc
