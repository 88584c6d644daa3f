// What a compiler's unoptimised assembly tells about a source: which functions each line calls, after
// templates and overloads are settled, and where it computes in double.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/types/dtype.h"
#include "cli/scan/device_code.h"

namespace foothill::cli {

// Gives the files in the line markers short names, which compilers do not escape or split. Returns the old
// names, by the new.
std::map<std::string, std::string> RenameMarkedFiles(std::string& preprocessed);

struct Assembly {
  // It must have been made with -g1, from a source that RenameMarkedFiles has returned `files` for.
  Assembly(const std::string& text, const std::map<std::string, std::string>& files);

  std::map<SourceLine, std::set<std::string>> calls;  // of symbols
  std::map<std::string, SourceLine> definitions;
  std::set<SourceLine> double_arithmetic;
};

// A function, as far as its symbol tells. Our 16-bit floats are spelled half and bfloat16_t.
struct Signature {
  explicit Signature(const std::string& symbol);

  std::string name;  // with its scopes
  std::vector<std::string> template_arguments;
  std::vector<std::string> parameters;
};

// Of a number type, or of the elements of a tensor.
std::optional<DType> DTypeSpelled(std::string type);

}  // namespace foothill::cli
