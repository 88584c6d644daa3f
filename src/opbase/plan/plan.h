// What an operator's first call records: steps over views of its arguments, whose addresses bind at launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "base/types/view.h"
#include "base/util/function_ref.h"
#include "base/util/small_vector.h"
#include "runtime/memory/address_space.h"
#include "runtime/streams/stream.h"

namespace foothill {

// "self", or "tensors[2]" for a member of a list.
struct ArgumentName {
  static constexpr int kAbsent = -2;  // an optional parameter that was left out, or an empty list

  const char* parameter;
  int member = -1;
};

std::string ToText(const ArgumentName& name);

class ResultShape;

// The storage of a tensor that the caller passed, or of one that the operator made.
struct Argument {
  ArgumentName name;
  void* storage;
  bool is_input;
  bool is_output;
  bool is_temporary = false;  // it has no `storage`, but a place in the plan's scratch memory
  int alias_of = -1;          // an earlier argument with the same descriptor, which steps use for both
  uint64_t scratch_offset = 0;
  // Of an output whose size depends on the data. The step that writes it cuts its view down to the result.
  ResultShape* result_shape = nullptr;
};

enum class Access : uint8_t {
  kRead,
  kReadInStep,  // each element is read before the output's element of the same index is written
  kWrite,
  kRaw,  // a kernel gets the address, and may read and write as on a device
};

struct Operand {
  int argument;
  Access access;
  DType dtype;
  int64_t offset;  // in elements from the argument's storage
  Layout layout;

  // The bytes that it covers, counted from its storage. It must not be empty.
  std::pair<int64_t, int64_t> Reach() const;
};

// The code of a step: a small lambda of plain values, which gets a view for each of the step's operands. One
// with kRaw operands may also take the AccessRules of its launch.
class StepBody {
 public:
  template <class Lambda>
  explicit StepBody(const Lambda& lambda)
      : invoke_([](const void* state, std::span<View> views, [[maybe_unused]] const AccessRules& rules) {
          if constexpr (std::is_invocable_v<Lambda, std::span<View>>) {
            (*static_cast<const Lambda*>(state))(views);
          } else {
            (*static_cast<const Lambda*>(state))(views, rules);
          }
        }) {
    static_assert(std::is_trivially_copyable_v<Lambda> && sizeof(Lambda) <= sizeof(state_) &&
                  alignof(Lambda) <= 8);
    new (state_) Lambda(lambda);
  }

  void operator()(std::span<View> views, const AccessRules& rules) const { invoke_(state_, views, rules); }

 private:
  void (*invoke_)(const void*, std::span<View>, const AccessRules&);
  alignas(8) std::byte state_[96];
};

// Tells observers which pieces of its tables a step uses, once its indices are known.
struct Lookup {
  int table;         // an argument
  int second_table;  // another, or the same
  bool combines;     // a piece is added to or multiplied with what the table has there
  // As compute::ForEachIndexedPiece, given the step's views. The visited piece is empty unless one moves.
  std::function<bool(std::span<const View>, int64_t limit, FunctionRef<void(ByteRange, ByteRange)>)>
      list_pieces;
};

using PartVisit = FunctionRef<void(const View&)>;

// Tells observers which parts of an input can affect a step's results. The rest is padding, which may be
// undefined.
struct UsedParts {
  int argument;
  // Given the step's views, and that of the input, which is not empty.
  std::function<void(std::span<const View>, const View& whole, PartVisit)> list;
  const UsedParts* next;  // for another input of the step
};

struct Step {
  enum class Form : uint8_t {
    kOther,
    kConverting,  // its one output comes first, and could have any dtype and layout
    kCopy,        // from the second operand to the first
  };

  uint32_t first_operand;  // among the plan's
  uint32_t operand_count;
  StepBody body;
  Form form = Form::kOther;
  // The rest is for observers; see AddedStep.
  bool only_moves = false;
  int steering_argument = -1;
  const Lookup* lookup = nullptr;
  const UsedParts* used_parts = nullptr;
};

struct Plan {
  std::span<const Operand> OperandsOf(const Step& step) const {
    return {operands.data() + step.first_operand, step.operand_count};
  }
  const Argument& ArgumentOf(const Operand& operand) const { return arguments[operand.argument]; }

  const char* name = nullptr;
  Cost cost;
  // An authored operator works as on a device: its temporaries are in the caller's workspace, and a step sees
  // whatever earlier ones wrote. A built-in one gets their memory from its stream, and every step sees the
  // inputs as they were before the call.
  bool is_authored = false;
  bool has_result_shapes = false;
  uint64_t scratch_size = 0;                     // of all temporaries
  uint64_t asked_workspace = 0;                  // by a built-in one, under checking; it is never used
  std::shared_ptr<void> resources;               // what steps and arguments point to
  std::shared_ptr<const std::string> signature;  // for observers
  SmallVector<Argument, 4> arguments;
  SmallVector<Operand, 4> operands;
  SmallVector<Step, 1> steps;
};

// A plan with no more than these touches no heap. LayerNormBackward, for one, fits.
inline constexpr size_t kUsualArguments = 32;
inline constexpr size_t kUsualOperands = 48;
inline constexpr size_t kUsualSteps = 20;

void AddToSignature(Plan& plan, const ArgumentName& name, DType dtype, std::span<const int64_t> extents);

}  // namespace foothill
