// The narrow float types, and what the reference packages do with them (narrow_float_table.txt).
#pragma once

#include <bit>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "opdev/number_types.h"

namespace test {

template <class T>
inline constexpr const char* kTableName = nullptr;
template <>
inline constexpr const char* kTableName<op::fp16_t> = "fp16_t";
template <>
inline constexpr const char* kTableName<op::bfloat16> = "bfloat16";
template <>
inline constexpr const char* kTableName<op::Float8E5M2> = "Float8E5M2";
template <>
inline constexpr const char* kTableName<op::Float8E4M3FN> = "Float8E4M3FN";
template <>
inline constexpr const char* kTableName<op::Float8E8M0> = "Float8E8M0";
template <>
inline constexpr const char* kTableName<op::Float6E3M2> = "Float6E3M2";
template <>
inline constexpr const char* kTableName<op::Float6E2M3> = "Float6E2M3";
template <>
inline constexpr const char* kTableName<op::Float4E2M1> = "Float4E2M1";
template <>
inline constexpr const char* kTableName<op::Float4E1M2> = "Float4E1M2";
template <>
inline constexpr const char* kTableName<op::HiFloat8> = "HiFloat8";
// No package has HiFloat4, whose elements are E1M2.
template <>
inline constexpr const char* kTableName<op::HiFloat4> = "Float4E1M2";

struct TablePair {
  float number;
  uint32_t code;
};

inline std::vector<TablePair> ReadTable(const std::string& type, const std::string& kind) {
  std::ifstream file(SOURCE_ROOT "/tests/opbase/narrow_float_table.txt");
  const std::string prefix = type + " " + kind + " ";
  std::vector<TablePair> pairs;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(prefix)) continue;
    uint32_t count = 0, in = 0, in_step = 0, out = 0, out_step = 0;
    std::istringstream(line.substr(prefix.size())) >> std::hex >> count >> in >> in_step >> out >> out_step;
    for (; count > 0; --count, in += in_step, out += out_step) {
      pairs.push_back(kind == "decode" ? TablePair{std::bit_cast<float>(out), in}
                                       : TablePair{std::bit_cast<float>(in), out});
    }
  }
  if (pairs.empty()) throw std::runtime_error("the table has no lines for " + prefix);
  return pairs;
}

}  // namespace test
