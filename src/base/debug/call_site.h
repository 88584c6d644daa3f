// Where in the program something was called from, cheaply enough to ask at every instruction of a kernel.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/debug/source_lines.h"
#include "base/types/view.h"

namespace foothill {

// Sites are never destroyed, and equal ones are one object.
struct CallSite {
  // `call` names what was called. Under torch_npu this waits for Python's lines, so hold no lock if you can.
  static const CallSite* Here(const char* call);
  // These two never wait. `stack` is needed where that is not the thread's own.
  static const CallSite* QuicklyHere(const char* call);
  static const CallSite* Here(const char* call, ByteRange stack);
  static const CallSite* Of(const char* call, std::span<void* const> return_addresses);
  static const CallSite* WithIndex(uint32_t index);

  // For a site of this thread: the same, ending in the lines of the Python code that it runs, if they are
  // known.
  const CallSite* WithScript() const;

  // Innermost first. Slow, as PlacesOf is.
  std::vector<SourcePlace> Places() const;

  static constexpr int kIndexBits = 20;
  static constexpr size_t kProgramFrames = 8;

  std::string call;
  std::vector<void*> return_addresses;  // the innermost few of the program's own code
  uint32_t index;
  std::span<const SourcePlace> script;  // what called those, in an interpreted language
};

// While one exists, this thread's sites end in the Python lines that made it, instead of in the interpreter.
class ScriptCall {
 public:
  // `module` is the library that binds Python to Foothill.
  explicit ScriptCall(const std::string& module);
  ~ScriptCall();
  ScriptCall(const ScriptCall&) = delete;
  ScriptCall& operator=(const ScriptCall&) = delete;

 private:
  std::span<const SourcePlace> outer_;
};

}  // namespace foothill
