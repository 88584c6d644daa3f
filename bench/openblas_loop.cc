// out = self + a @ b by OpenBLAS, used as well as a careful program would: threads go over the batch if there
// is one, and a single row takes the matrix-vector routine.
#include <cblas.h>

#include <cstdint>
#include <cstring>

namespace {

struct Sizes {
  int batches;
  int m;
  int n;
  int k;
  int b_is_transposed;
};

void MultiplyOne(const Sizes& sizes, int64_t batch, const float* self, const float* a, const float* b,
                 float* out) {
  const auto [batches, m, n, k, transposed] = sizes;
  a += batch * m * k;
  b += batch * k * n;
  out += batch * m * n;
  std::memcpy(out, self + batch * m * n, sizeof(float) * m * n);
  if (m > 1) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, transposed != 0 ? CblasTrans : CblasNoTrans, m, n, k, 1, a, k, b,
                transposed != 0 ? k : n, 1, out, n);
  } else if (transposed != 0) {
    cblas_sgemv(CblasRowMajor, CblasNoTrans, n, k, 1, b, k, a, 1, 1, out, 1);
  } else {
    cblas_sgemv(CblasRowMajor, CblasTrans, k, n, 1, b, n, a, 1, 1, out, 1);
  }
}

}  // namespace

extern "C" void RepeatOpenBlas(const Sizes* sizes, const float* self, const float* a, const float* b,
                               float* out, int threads, int64_t repeats) {
  const bool over_batch = sizes->batches >= threads;
  openblas_set_num_threads(over_batch ? 1 : threads);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
#pragma omp parallel for num_threads(threads) if (over_batch)
    for (int64_t batch = 0; batch < sizes->batches; ++batch) MultiplyOne(*sizes, batch, self, a, b, out);
  }
}
