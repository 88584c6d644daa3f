// The JSON file that describes operators to msopgen.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace foothill::cli {

// Every name is an identifier, and every other text is C++.
struct DescribedOperator {
  struct Tensor {
    std::string name;
    std::string option;  // "REQUIRED"
    // "ge::DT_FLOAT" and "ge::FORMAT_ND". All of an operator's lists have one length.
    std::vector<std::string> dtypes;
    std::vector<std::string> formats;
  };

  struct Attribute {
    std::string name;
    std::string option;
    std::string declaration;  // "Float(0.5)"
  };

  std::string type;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<Attribute> attributes;
};

// Throws an Error that names the file and the field. Fields that mean nothing get a warning.
std::vector<DescribedOperator> ReadOperatorJson(const std::filesystem::path& path);

}  // namespace foothill::cli
