// The element-wise kernel template, with a functor of our own and a fused chain.
//   foothill cc -O2 elementwise.cpp -o elementwise
#include "foothill/templates/elementwise.h"

#include "device_array.h"

// A new operator is a functor of a few lines.
struct SquaredDifference {
  template <class T>
  __aicore__ inline void operator()(const foothill::Tile<T>& out, const foothill::Tile<T>& a,
                                    const foothill::Tile<T>& b, uint32_t count) const {
    AscendC::Sub(out, a, b, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Mul(out, out, out, count);
  }
};

int main() {
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  const DeviceArray x({6, -4, 9, 1, 5});
  const DeviceArray y({3, 2, 0, -4, 5});
  const DeviceArray out({0, 0, 0, 0, 0});
  const uint32_t blocks = 2;

  foothill::BinaryKernel<float>
      <<<blocks, nullptr, nullptr>>>(x.data(), y.data(), out.data(), x.size(), foothill::GuardedDivOp());
  out.Print("x / y, guarded");
  foothill::BinaryKernel<float>
      <<<blocks, nullptr, nullptr>>>(x.data(), y.data(), out.data(), x.size(), SquaredDifference());
  out.Print("(x - y)^2");
  const auto chain = foothill::Fuse(foothill::AddOp(), foothill::ScaleOp<float>{0.5F}, foothill::ReluOp());
  foothill::BinaryKernel<float>
      <<<blocks, nullptr, nullptr>>>(x.data(), y.data(), out.data(), x.size(), chain);
  out.Print("relu((x + y) / 2)");
  return 0;
}
