#include "ascendc/api/library/library_call.h"

#include "compute/elementwise/elementwise.h"

namespace foothill::ascendc {
namespace {

StoredMatrix MatrixOfTable(const char* role, const abi::Table& table) {
  return {role,       table.place, table.type, FractalLayout::Rows(table.pitch * BitsOf(table.type) / 8),
          table.rows, table.cols};
}

bool IsInMemory(const LibraryCall::Named& named) {
  return named.table != nullptr && named.table->value == nullptr;
}

}  // namespace

void LibraryCall::CheckScratch(const abi::Scratch& scratch, int64_t size) {
  if (!scratch.is_given) {
    const int64_t left = std::ssize(core_.unified_buffer()) -
                         core_.state.bytes_used[static_cast<size_t>(abi::Memory::kUnified)];
    if (left >= size) return;
    core_.Fault(Mistake::kLocalOverflow,
                "it is given no sharedTmpBuffer, so it needs at least {} bytes of the Unified Buffer, but "
                "InitBuffer has left {}",
                size, left);
  }
  const abi::Local place = scratch.place;
  core_.CheckLocal("sharedTmpBuffer", place, 0, true);
  if (place.end - place.data < size) {
    core_.Fault(Mistake::kLocalOverflow,
                "sharedTmpBuffer is too small: it has {} bytes, but the call needs at least {}",
                std::max<int64_t>(place.end - place.data, 0), size);
  }
  core_.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    operation.is_incidental = true;
    operation.Writes(place).Add(place.data, size).role = "sharedTmpBuffer";
  });
}

bool LibraryCall::Start(std::initializer_list<Named> results, std::initializer_list<Named> sources,
                        const abi::Scratch* scratch, int64_t scratch_size, bool is_elementwise) {
  if (core_.Skips(abi::Memory::kUnified) || MatrixOfTable("", *results.begin()->table).IsEmpty())
    return false;
  for (const std::initializer_list<Named>* list : {&results, &sources}) {
    for (const Named& each : *list) {
      if (!IsInMemory(each)) continue;
      const abi::Table& table = *each.table;
      if (table.cols > table.pitch)
        core_.Fault("the rows of {} have {} elements, but are only {} apart", each.role, table.cols,
                    table.pitch);
      if (table.type == abi::Type::kInt4 && table.rows > 1)
        CheckMultiple(core_, "the length of a row of int4b_t", table.pitch, 2);
      core_.MemoryOf(each.role, table.place, {abi::Memory::kUnified});
      abi::Table bounded = table;  // so that no product overflows
      bounded.rows = std::min<uint32_t>(table.rows, kMiB);
      MatrixOfTable(each.role, bounded).Check(core_, list == &results);
    }
  }
  const bool has_scratch = scratch != nullptr && scratch_size > 0;
  if (has_scratch) CheckScratch(*scratch, scratch_size);
  // The first result is the last to be told, since it may take the place of a source.
  for (const Named* result = results.end(); result-- != results.begin();) {
    if (!IsInMemory(*result)) continue;
    core_.PublishOperation(Pipe::kVector, [&](Operation& operation) {
      const StoredMatrix out = MatrixOfTable(result->role, *result->table);
      operation.is_second_result = std::any_of(result + 1, results.end(), IsInMemory);
      Use& written = out.DescribeWrite(operation);
      written.role = result->role;
      if (!is_elementwise) written.element_size = out.Window().size;
      for (const Named& source : sources) {
        if (!IsInMemory(source)) continue;
        const bool feeds = source.is_followed && source.table->rows == out.rows &&
                           (!is_elementwise || source.table->cols == out.cols);
        MatrixOfTable(source.role, *source.table).DescribeRead(operation, feeds);
      }
    });
  }
  return true;
}

View LibraryCall::Constant(float value) {
  const View one = New(1, 1);
  FloatsOf(one)[0] = value;
  return one;
}

View LibraryCall::Load(const abi::Table& table) {
  const View values = New(table.rows, table.cols);
  const View stored = table.value != nullptr ? View{static_cast<std::byte*>(const_cast<void*>(table.value)),
                                                    DTypeOf(table.type), values.layout}
                                             : MatrixOfTable("", table).Read(frame_);
  if (table.type != abi::Type::kUInt64) return compute::Copy(values, stored), values;
  // One row of parameters as those of Fixpipe.
  for (int64_t col = 0; col < table.cols; ++col)
    FloatsOf(values)[col] = ScaleOf(LoadUnaligned<uint64_t>(stored.data + col * sizeof(uint64_t)));
  return values;
}

View LibraryCall::Read(const abi::Table& table) {
  return table.value == nullptr && table.type == abi::Type::kFloat ? MatrixOfTable("", table).InPlace()
                                                                   : Load(table);
}

View LibraryCall::TargetOf(const abi::Table& dst, const View& source) {
  if (dst.type == abi::Type::kFloat) {
    const View own = MatrixOfTable("", dst).InPlace();
    const bool is_same = own.data == source.data && own.layout == source.layout;
    if (own.layout.shape == source.layout.shape && (is_same || !own.Bytes().Intersects(source.Bytes())))
      return own;
  }
  return New(source.layout.shape[0], source.layout.shape[1]);
}

View LibraryCall::LoadSpread(const char* role, const abi::Table& table, int64_t rows, int64_t cols) {
  if (table.rows == 0 || table.cols == 0 || rows % table.rows != 0 || cols % table.cols != 0)
    core_.Fault("{} is {} x {}, which does not divide the {} x {} of src", role, table.rows, table.cols, rows,
                cols);
  const View values = Load(table);
  if ((table.rows == 1 || table.rows == rows) && (table.cols == 1 || table.cols == cols)) return values;
  const View spread = New(rows, cols);
  const Shape groups = Shape::Of({table.rows, rows / table.rows, table.cols, cols / table.cols});
  compute::Copy({spread.data, DType::kFloat32, Layout::Dense(groups)},
                {values.data, DType::kFloat32,
                 Layout::Dense(Shape::Of({table.rows, 1, table.cols, 1})).BroadcastTo(groups)});
  return spread;
}

void LibraryCall::Store(const abi::Table* table, const View& values) {
  if (table == nullptr) return;
  const View out = MatrixOfTable("", *table).InPlace();
  compute::Copy(out, {values.data, values.dtype, values.layout.BroadcastTo(out.layout.shape)});
  if (core_.state.saturates) compute::Saturate(out);
}

View LibraryCall::Apply(const View& out, compute::loops::Loops& loops, std::initializer_list<View> inputs,
                        float parameter) {
  std::array<View, 3> spread;
  std::ranges::transform(inputs, spread.begin(), [&](const View& input) {
    return View{input.data, input.dtype, input.layout.BroadcastTo(out.layout.shape)};
  });
  compute::Map(loops().uniform[DType::kFloat32], {&out, 1}, {spread.data(), inputs.size()},
               {Scalar::Of(parameter)});
  return out;
}

}  // namespace foothill::ascendc
