// Runs the kernel templates on the shapes that its input lists, each under its line as a name.
#include <deque>
#include <iostream>
#include <sstream>
#include <string>

#include "acl/acl.h"
#include "foothill/templates/cube_tiling.h"
#include "foothill/templates/matmul.h"
#include "foothill/templates/reduce.h"

using namespace foothill;

namespace {

constexpr uint32_t kCores = 40;

uint8_t* Zeros(uint64_t size) {
  void* memory = nullptr;
  if (aclrtMalloc(&memory, size + 1, ACL_MEM_MALLOC_HUGE_FIRST) != 0) std::exit(1);
  return static_cast<uint8_t*>(memory);
}

template <class T>
void RunVector(const char* name, const std::string& kind, uint64_t length) {
  uint8_t* const x = Zeros(length * sizeof(T));
  uint8_t* const y = Zeros(std::max<uint64_t>(length * sizeof(T), kCores * kReduceWorkspacePerBlock));
  uint8_t* const z = Zeros(length * sizeof(T));
  if (kind == "add") FOOTHILL_LAUNCHER(name, kCores, BinaryKernel<T>)(x, y, z, length, AddOp());
  if (kind == "divide") FOOTHILL_LAUNCHER(name, kCores, BinaryKernel<T>)(x, y, z, length, GuardedDivOp());
  if (kind == "relu") FOOTHILL_LAUNCHER(name, kCores, UnaryKernel<T>)(x, z, length, ReluOp());
  if (kind == "sum") FOOTHILL_LAUNCHER(name, kCores, ReduceKernel<T>)(x, z, y, length, SumOf());
}

template <class T>
void RunMatmul(const char* name, const std::string& kind, std::istream& extents) {
  FusedMatmulShape shape = {};
  extents >> shape.batches >> shape.m >> shape.n >> shape.k;
  shape.addend_row_stride = kind == "matmul_bias" ? 0 : shape.n;
  shape.addend_col_stride = 1;
  const CubeLaunch launch = TileFusedMatmul(
      *platform_ascendc::PlatformAscendCManager::GetInstance(), shape,
      sizeof(T) == 4 ? matmul_tiling::DataType::DT_FLOAT : matmul_tiling::DataType::DT_FLOAT16);
  const auto matrices = [&](uint64_t rows, uint64_t cols) {
    return Zeros(shape.batches * rows * cols * sizeof(T));
  };
  FOOTHILL_LAUNCHER(name, launch.blocks, FusedMatmulKernel<T, 2>)(
      matrices(shape.m, shape.k), matrices(shape.k, shape.n), matrices(shape.m, shape.n),
      matrices(shape.m, shape.n), Zeros(launch.workspace_bytes), shape, launch.tiling,
      Fuse(AddOp(), ReluOp()));
}

}  // namespace

int main() {
  aclrtSetDevice(0);
  std::deque<std::string> names;
  while (std::getline(std::cin, names.emplace_back())) {
    const char* const name = names.back().c_str();
    std::istringstream words(name);
    std::string kind;
    std::string type;
    words >> kind >> type;
    uint64_t length = 0;
    if (kind.find("matmul") == 0) {
      type == "half" ? RunMatmul<half>(name, kind, words) : RunMatmul<float>(name, kind, words);
    } else if (words >> length) {
      (type == "half"    ? RunVector<half>
       : type == "float" ? RunVector<float>
                         : RunVector<int32_t>)(name, kind, length);
    }
  }
  return aclrtSynchronizeStream(nullptr) != 0;
}
