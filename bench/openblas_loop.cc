// out = self + a @ b by OpenBLAS, used as well as a careful program would: threads go over the batch if there
// is one, and a single row takes the matrix-vector routine.
#include <cstdint>
#include <cstring>

namespace {

enum Order : int { kRowMajor = 101 };                // NOLINT(performance-enum-size): as in cblas.h
enum Transpose : int { kPlain = 111, kTransposed };  // NOLINT(performance-enum-size)

// native.py looks these up.
struct OpenBlas {
  void (*sgemm)(Order, Transpose, Transpose, int, int, int, float, const float*, int, const float*, int,
                float, float*, int);
  void (*sgemv)(Order, Transpose, int, int, float, const float*, int, const float*, int, float, float*, int);
  void (*set_num_threads)(int);
};

struct Sizes {
  int batches;
  int m;
  int n;
  int k;
  int b_is_transposed;
};

void MultiplyOne(const OpenBlas& blas, const Sizes& sizes, int64_t batch, const float* self, const float* a,
                 const float* b, float* out) {
  const auto [batches, m, n, k, transposed] = sizes;
  a += batch * m * k;
  b += batch * k * n;
  out += batch * m * n;
  std::memcpy(out, self + batch * m * n, sizeof(float) * m * n);
  if (m > 1) {
    blas.sgemm(kRowMajor, kPlain, transposed != 0 ? kTransposed : kPlain, m, n, k, 1, a, k, b,
               transposed != 0 ? k : n, 1, out, n);
  } else if (transposed != 0) {
    blas.sgemv(kRowMajor, kPlain, n, k, 1, b, k, a, 1, 1, out, 1);
  } else {
    blas.sgemv(kRowMajor, kTransposed, k, n, 1, b, n, a, 1, 1, out, 1);
  }
}

}  // namespace

extern "C" void RepeatOpenBlas(const OpenBlas* blas, const Sizes* sizes, const float* self, const float* a,
                               const float* b, float* out, int threads, int64_t repeats) {
  const bool over_batch = sizes->batches >= threads;
  blas->set_num_threads(over_batch ? 1 : threads);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
#pragma omp parallel for num_threads(threads) if (over_batch)
    for (int64_t batch = 0; batch < sizes->batches; ++batch)
      MultiplyOne(*blas, *sizes, batch, self, a, b, out);
  }
}
