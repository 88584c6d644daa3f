// Runs the matmul of mmad_matmul.h, and compares it with plain loops.
//   foothill cc -O2 mmad_matmul.cpp -o mmad_matmul && ./mmad_matmul [M N K]
#include "mmad_matmul.h"

#include "half_array.h"

int main(int argc, char** argv) {
  const uint32_t m = Extent(argc, argv, 1, 145, UINT16_MAX);
  const uint32_t n = Extent(argc, argv, 2, 301, UINT16_MAX);
  const uint32_t k = Extent(argc, argv, 3, 333, UINT16_MAX);
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  std::mt19937 random;
  const HalfArray a(size_t{m} * k, random);
  const HalfArray b(size_t{k} * n, random);
  HalfArray c(size_t{m} * n);

  MmadMatmul<<<20, nullptr, nullptr>>>(a.data(), b.data(), c.data(), m, n, k);

  std::vector<double> expected(size_t{m} * n);
  for (size_t at = 0; at < expected.size(); ++at) {
    for (size_t step = 0; step < k; ++step) expected[at] += a[at / n * k + step] * b[step * n + at % n];
  }
  return c.Matches(expected, 1e-3) ? 0 : 1;
}
