// What the kernel headers call in libascendcl. An instruction describes its operands, and compiled code
// checks and runs it, so kernels build quickly and their speed does not hang on their compiler flags. Kernels
// do not use it directly. Compiled kernels depend on its symbols, numbers and layouts, so a release only adds
// to it; a test pins them.
//
// `name` is the instruction, for messages. A call that finds a fault does not return: its block is abandoned.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace AscendC {

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace foothill::abi {

// With the numbers of aclDataType.
enum class Type : int32_t {
  kFloat = 0,
  kHalf = 1,
  kInt8 = 2,
  kInt32 = 3,
  kUInt8 = 4,
  kInt16 = 6,
  kUInt16 = 7,
  kUInt32 = 8,
  kInt64 = 9,
  kUInt64 = 10,
  kBFloat16 = 27,
  kInt4 = 29,
};

// The memories of a core.
enum class Memory : uint8_t { kUnified, kL1, kL0A, kL0B, kL0C, kBias, kFixpipe };
// Each starts at a multiple of this, so the low bits of a pointer are the address that a device would have.
inline constexpr uintptr_t kMemoryAlignment = uintptr_t{1} << 20;

// A place in one of them, and the end of the buffer that it is part of.
struct Local {
  uint8_t* data;
  uint8_t* end;
};

// A place in global memory, and the pointer that it was reached from.
struct Global {
  uint8_t* data;
  uint8_t* base;
};

// Either of the two. The anchor is the `end` or the `base`.
struct Place {
  Place() = default;
  Place(Local local) : data(local.data), anchor(local.end), is_local(true) {}
  Place(Global global) : data(global.data), anchor(global.base) {}

  uint8_t* data = nullptr;
  uint8_t* anchor = nullptr;
  bool is_local = false;
};

// Launches.

struct Grid {
  // As between <<< and >>>.
  Grid(uint32_t block_count, const void* /*l2_control*/ = nullptr, void* on_stream = nullptr)
      : blocks(block_count), stream(on_stream) {}

  static Grid InCaller(uint32_t block_count) {
    Grid grid(block_count);
    grid.in_caller = true;
    return grid;
  }

  uint32_t blocks;
  void* stream;
  bool in_caller = false;
};

// `state` holds the arguments. The launch owns it, and calls `run` once for each block.
struct Closure {
  void (*run)(const void* state);
  void (*destroy)(void* state);
  void* state;
};

// `pointers` are the arguments that are pointers. The result is an aclError.
int Launch(const char* kernel, const Grid& grid, const Closure& closure, const void* const* pointers,
           size_t pointer_count);
int RefuseArgument(const char* kernel, const char* parameter, size_t given_size, size_t size);
void ExitOnFailure(int status);
void* AllocateGlobal(size_t size);
void FreeGlobal(void* memory);
// For this thread's launches that run in the caller.
void SetTilingKeyOfCaller(uint64_t key);

// The state of a core.

struct CoreRegisters {
  int64_t block_index;
  int64_t block_count;
  void* pipe;
  uint8_t* system_workspace;
  uint64_t tiling_key;
};

enum class Atomic : uint8_t { kNone, kAdd, kMax, kMin };

CoreRegisters& Registers(const char* name);
[[noreturn]] void FailAssertion(const char* condition, const char* format, ...);
// The same, but outside a kernel it aborts, as the C library's assert does.
[[noreturn]] void FailAssertionAt(const char* file, int line, const char* condition, const char* format, ...);
[[noreturn]] void Trap();
int64_t SystemCycle();
void SetDeqScale(float scale);
void SetPadValue(const void* value, uint32_t size);
// The result of the last ReduceSum.
float Accumulator();
void SetAtomic(Atomic mode);
void SetAtomicType(Type type);
void SetMask(uint64_t low, uint64_t high);
void SetMaskLength(uint64_t length);
void SetMaskIsCount(bool is_count);
bool IsTilingKey(uint64_t key);
void ReadTiling(void* value, const void* tiling, size_t offset, size_t size);

// Ordering. An event is 8 times the pipe that sets it plus the pipe that waits.

void SetFlag(int event, int id);
void WaitFlag(int event, int id);
void PipeBarrier(int pipe);
int8_t FindEventId(int event, bool allocate);
void ReleaseEventId(int event, int id);

// Cores.

enum class TaskType : uint8_t { kMatmulClients, kCubeOnly, kCubeAndOneVector, kCubeAndVectors, kVectorOnly };

// A default gives way to an earlier declaration.
void DeclareTask(const char* name, TaskType type, bool is_default);
// Later declarations give way to this one.
void DeclareTaskOfKey(uint64_t key, TaskType type);
bool IsCubeCore();
int64_t CoresOfThisKindPerBlock(const char* name);
void SyncAll(int64_t participants);
void SyncCores(int64_t participants, bool with_cubes);
void SetCrossCoreFlag(int mode, int pipe, int64_t id);
void WaitForCrossCoreFlag(int64_t id);
// The raw forms, which have 16 ids.
void SetRawCrossCoreFlag(int pipe, uint64_t message);
void WaitForRawCrossCoreFlag(int64_t id);
// Of a GroupBarrier, which is known by its workspace.
void PassGroupBarrier(const void* workspace, uint32_t arrivers, uint32_t waiters, uint32_t index, bool waits);
void SetBlockEvent(int32_t block, int32_t event);
void WaitForBlockEvent(int32_t block, int32_t event);

// Local memory.

inline constexpr int kMaxQueueBuffers = 64;

struct Queue {
  uint8_t* start = nullptr;
  uint32_t buffer_size = 0;
  uint32_t buffer_count = 0;
  uint32_t next_buffer = 0;
  uint32_t queued_count = 0;
  uint64_t allocated = 0;                 // a bit for each buffer
  uint8_t queued[kMaxQueueBuffers] = {};  // oldest first
};

// A part of a memory that buffers are taken from, in place of the whole.
struct Pool {
  uint8_t* start = nullptr;
  uint8_t* next = nullptr;
  uint8_t* end = nullptr;
};

// A null `pool` is the whole memory.
void ResetPipe(void* pipe);
Local ReserveIn(Memory memory, Pool* pool, uint64_t size);
void InitQueueIn(Memory memory, Pool* pool, Queue& queue, uint32_t buffer_count, uint64_t buffer_size);
// With `shared`, the new pool lies where that one does.
void InitPoolIn(Memory memory, Pool* pool, Pool& made, uint64_t size, const Pool* shared);
void ResetPool(Pool& pool);
// What InitBuffer has left.
Local UnreservedPart(Memory memory);
// The place reaches to the end of the memory if `size` is null.
Local PlaceAt(const char* name, Memory memory, uint64_t address, const uint64_t* size);
// `address` is a pointer into the memory, or an address in it. Outside a kernel it stays as it is.
void* PointerInto(Memory memory, uintptr_t address) noexcept;
Local PlaceOfPointer(const char* name, Memory memory, const void* pointer);
Local PartOfBuffer(const char* name, Local buffer, uint64_t offset, uint64_t size);
// `event` is the one that a device sets or waits for in this step.
Local AllocateBuffer(Queue& queue, int event);
void FreeBuffer(Queue& queue, Local buffer, int event);
bool Enqueue(Queue& queue, Local buffer, int32_t depth, int event);
Local Dequeue(Queue& queue, int event);

enum class ElementUse : uint8_t { kRead, kWrite, kReference };

// Otherwise only local elements past their buffer need the call.
[[gnu::const]] bool ChecksEveryElement() noexcept;
void CheckLocalElement(const char* name, Local element, size_t size, ElementUse use);
void CheckGlobalElement(const char* name, Global element, size_t size, ElementUse use);
void ExposeLocal(Local place);
void CleanCache(Global place, bool is_entire);
void HintCache(Global place, bool bypasses);

// A tensor carries the number that its shape has in the core's list; 0 is no shape.
struct TensorShape {
  uint32_t extents[8];
  uint32_t original_extents[8];
  uint32_t rank;
  uint32_t original_rank;
  uint32_t format;
};

uint16_t KeepShape(const TensorShape& shape);
TensorShape ShapeOfNumber(uint16_t number);

// A `rank` of 0 prints one row.
void DumpElements(const char* name, Place place, Type type, uint32_t label, uint32_t count,
                  const uint32_t* extents, uint32_t rank);

// Copies, in bytes. A gap runs from the end of one row to the start of the next; in local memory each row is
// first rounded up to a block.

struct Rows {
  uint64_t count;
  uint64_t size;
  uint64_t source_gap;
  uint64_t target_gap;
};

struct Padding {
  uint32_t left;
  uint32_t right;
  const void* value;  // null is that of SetPadValue, and without one the padding is undefined
  uint32_t value_size;
};

void DropPartialBlock(uint64_t size);
void CopyRows(const char* name, Local target, Global source, const Rows& rows, const Padding& padding = {});
void CopyRows(const char* name, Global target, Local source, const Rows& rows);
void CopyRows(const char* name, Local target, Local source, const Rows& rows);
void FillGlobal(const char* name, Global target, uint64_t count, const void* value, uint32_t value_size);

// Vector instructions.

// Which elements an instruction works on.
struct Lanes {
  enum class Form : uint8_t { kCount, kLength, kBits, kCoreMask, kUnmasked };
  Form form;
  uint64_t low;  // the count, the length of the mask, or its bits 0 to 63
  uint64_t high;
  int64_t repeats;
};

// A local tensor with strides in blocks, or else a scalar.
struct Operand {
  Local local;
  Type type;
  uint32_t block_stride;
  uint32_t repeat_stride;
  const void* scalar;
};

enum class Function : uint8_t {
  kCopy,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAnd,
  kOr,
  kXor,
  kAxpy,
  kLeakyRelu,
  kShiftLeft,
  kShiftRight,
  kNot,
  kAbs,
  kRelu,
  kSign,
  kRound,
  kCeil,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kExp,
  kLog,
  kSin,
  kCos,
  kAtan,
  kTanh,
  kSigmoid,
  kErf,
  kGelu,
  kFloor,
  kTrunc,
  kAddRelu,
  kMulAddDst,
  kPower,
  kFmod,
  kSubRelu,
  kMulAddRelu,
  kFusedMulAdd,
  kFusedMulAddRelu,
  kAddDeqRelu,
  kTan,
  kAsin,
  kAcos,
  kSinh,
  kCosh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErfc,
  kLog2,
  kLog10,
  kFrac,
};

void Apply(const char* name, Function function, const Lanes& lanes, const Operand& dst, const Operand& first,
           const Operand* second = nullptr);
void Cast(const Lanes& lanes, const Operand& dst, const Operand& src, AscendC::RoundMode mode);
void CastAs(const char* name, const Lanes& lanes, const Operand& dst, const Operand& src,
            AscendC::RoundMode mode);
void CastScalar(void* dst, Type dst_type, const void* src, Type src_type, AscendC::RoundMode mode);
void Progression(const char* name, const Lanes& lanes, const Operand& dst, const void* first,
                 const void* step);
void Compare(const char* name, const Lanes& lanes, Local bits, const Operand& first, const Operand& second,
             AscendC::CMPMODE mode);
void Select(const Lanes& lanes, const Operand& dst, Local bits, bool reuses_bits, const Operand& first,
            const Operand& second);
void Gather(const Lanes& lanes, const Operand& dst, Local src, Local offsets, uint32_t base);
void Scatter(const Lanes& lanes, Local dst, const Operand& src, Local offsets, uint32_t base);
void GatherBlocks(const Operand& dst, Local src, Local offsets, int64_t repeats);
// With a null `pattern`, `built_in` chooses. Each repeat has `count` elements. Returns how many were packed.
uint64_t GatherMask(Local dst, const Operand& src, const Operand* pattern, uint8_t built_in, uint64_t count,
                    int64_t repeats);
void SpreadToBlocks(const Operand& dst, Local src, int64_t repeats);
void Sort32(Local dst, const Operand& scores, Local indices, int64_t repeats);
void SortGroups(const char* name, Local dst, const Operand& scores, Local indices, int64_t repeats,
                bool as_one);
// There are four lists and lengths.
void MergeSorted(Local dst, Type type, const Local* lists, const uint16_t* lengths, uint32_t valid_bits,
                 int64_t repeats, bool stops_early);
const uint16_t* MergedCounts();
void ExtractRecords(const Operand& scores, Local indices, Local records, int64_t repeats);
// A proposal is 8 numbers, of which the fifth is its score. A repeat has 16.
void MoveProposalField(Local proposals, const Operand& values, int64_t repeats, int32_t field, bool extracts);
void SortProposals(Local dst, const Operand& src, int64_t repeats);
void MergeProposals(Local dst, Type type, const Local* lists, const uint16_t* lengths, uint32_t valid_bits,
                    int64_t repeats, bool stops_early);
void SelectTop(Local values, Local indices, const Operand& src, const Local* given_indices, int32_t k,
               int32_t rows, int32_t pitch, int32_t length, bool is_largest);
void TransposeSquare(Local dst, Local src);
// One side of TransDataTo5HD: 16 blocks, which move on by `repeat_stride` blocks in each repeat.
struct BlockList {
  Local blocks[16];
  uint32_t repeat_stride;
  bool takes_high_half;
};
void TransposeBlocks(const BlockList& dst, const BlockList& src, uint32_t element_size, int64_t repeats);
// Of `count` dense matrices.
void TransposeMatrices(Local dst, Local src, uint32_t element_size, uint32_t count, uint32_t rows,
                       uint32_t cols);
void DropRowEnds(Local dst, Local src, uint32_t element_size, uint32_t rows, uint32_t cols, uint32_t left,
                 uint32_t right);
void RunningSums(Local dst, const Local* last_row, const Operand& src, uint32_t rows, uint32_t cols,
                 bool along_rows);
void Broadcast(Local dst, Local src, uint32_t element_size, int rank, int axis, const uint32_t* dst_shape,
               const uint32_t* src_shape);

enum class Reduction : uint8_t { kSum, kMax, kMin };

// One result for each `group` lanes. The results of repeat r start at r * stride times those of one repeat.
void ReduceGroups(const char* name, Reduction reduction, const Lanes& lanes, Local dst, uint32_t stride,
                  const Operand& src, int group, AscendC::ReduceOrder order);
void ReduceAll(const char* name, Reduction reduction, const Lanes& lanes, Local dst, const Operand& src,
               bool with_index);
// `count` sums of `length` elements each. The steps between sums and between their elements count elements.
void SumLines(const char* name, Local dst, const Operand& src, uint32_t count, uint32_t length,
              uint32_t line_step, uint32_t element_step);

}  // namespace foothill::abi
#pragma GCC visibility pop
