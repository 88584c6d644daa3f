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

#include "base/types/view.h"
#include "base/util/small_vector.h"
#include "runtime/address_space.h"
#include "runtime/stream.h"

namespace foothill {

// "self", or "tensors[2]" for a member of a list.
struct ArgumentName {
  static constexpr int kAbsent = -2;  // an optional parameter that was left out, or an empty list

  const char* parameter;
  int member = -1;
};

std::string ToText(const ArgumentName& name);

// The storage of a tensor that the caller passed, or of one that an authored operator made.
struct Argument {
  ArgumentName name;
  void* storage;
  bool is_input;
  bool is_output;
  int64_t workspace_offset = -1;  // if not negative, it takes the place of `storage`
  int alias_of = -1;              // an earlier argument with the same descriptor, which steps use for both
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
};

// The code of a step: a small lambda of plain values, which gets a view for each of the step's operands. One
// with kRaw operands may also take the AccessRules of its launch.
class StepBody {
 public:
  template <class Lambda>
  explicit StepBody(const Lambda& lambda)
      : invoke_(
            [](const void* state, std::span<const View> views, [[maybe_unused]] const AccessRules& rules) {
              if constexpr (std::is_invocable_v<Lambda, std::span<const View>>) {
                (*static_cast<const Lambda*>(state))(views);
              } else {
                (*static_cast<const Lambda*>(state))(views, rules);
              }
            }) {
    static_assert(std::is_trivially_copyable_v<Lambda> && sizeof(Lambda) <= sizeof(state_) &&
                  alignof(Lambda) <= 8);
    new (state_) Lambda(lambda);
  }

  void operator()(std::span<const View> views, const AccessRules& rules) const {
    invoke_(state_, views, rules);
  }

 private:
  void (*invoke_)(const void*, std::span<const View>, const AccessRules&);
  alignas(8) std::byte state_[96];
};

struct Step {
  size_t operand_count;  // it has the next so many of the plan's operands
  StepBody body;
};

// Tells observers which pieces of a table an indexing step moves, once its indices are known.
struct Lookup {
  int table;      // an argument
  bool combines;  // a piece is added to or multiplied with what the table has there
  // As compute::ForEachIndexedPiece, given the step's views. The visited piece is empty for a fill.
  std::function<bool(std::span<const View>, int64_t limit, FunctionRef<void(ByteRange, ByteRange)>)>
      list_pieces;
};

struct Plan {
  const char* name = nullptr;
  Cost cost;
  SmallVector<Argument, 4> arguments;
  SmallVector<Operand, 4> operands;
  SmallVector<Step, 1> steps;
  uint64_t workspace_size = 0;      // only an authored operator has one
  std::shared_ptr<void> resources;  // what steps and arguments point to
  // The rest is for observers.
  bool only_moves = false;
  int steering_argument = -1;
  std::shared_ptr<const Lookup> lookup;
  std::shared_ptr<const std::string> signature;
};

void AddToSignature(Plan& plan, const ArgumentName& name, DType dtype, std::span<const int64_t> extents);

// As the caller of the second call describes it.
struct Workspace {
  void* data = nullptr;
  uint64_t size = 0;
};

// Hands the steps to the stream, with the addresses that the arguments have now. An operand that does not fit
// its memory becomes a fault in the stream, and nothing runs. A step never sees an input that its writes
// could change too early: such an input is copied first. A workspace that is too small throws.
void Launch(const Plan& plan, Stream& stream, Workspace workspace);

}  // namespace foothill
