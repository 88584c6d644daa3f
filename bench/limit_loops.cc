// What the machine can do at best: bare multiply-adds, and bare reads and writes. Compiled for this very CPU.
#include <algorithm>
#include <bit>
#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace {

#if defined(__AVX512F__)
constexpr int64_t kVectorBytes = 64;
#elif defined(__AVX__)
constexpr int64_t kVectorBytes = 32;
#else
constexpr int64_t kVectorBytes = 16;
#endif

using Vector [[gnu::vector_size(kVectorBytes)]] = float;

// Enough to hide the latency of four multiply-add units.
constexpr int64_t kSums = kVectorBytes == 32 ? 12 : 16;

constexpr int64_t kLineBytes = 64;
constexpr int64_t kLineVectors = kLineBytes / kVectorBytes;
// A core keeps more reads in flight when it follows several streams, and fetches ahead in each.
constexpr int64_t kReadStreams = 4;
constexpr int64_t kLinesAhead = 16;
// Reads and writes alternate in steps of about this many lines.
constexpr int64_t kStepLines = 16;

void Keep(Vector value) { asm volatile("" : : "m"(value)); }

void StorePastCache(Vector* to, Vector value) {
#if defined(__AVX512F__)
  _mm512_stream_ps(reinterpret_cast<float*>(to), value);
#elif defined(__AVX__)
  _mm256_stream_ps(reinterpret_cast<float*>(to), value);
#elif defined(__x86_64__)
  _mm_stream_ps(reinterpret_cast<float*>(to), value);
#else
  *to = value;
#endif
}

#if defined(__AVX512BF16__)
constexpr int64_t kTermsOfPairs = 2;
#else
constexpr int64_t kTermsOfPairs = 1;
#endif

template <bool kPairs>
Vector Step(Vector sum, Vector factor) {
#if defined(__AVX512BF16__)
  if constexpr (kPairs)
    return _mm512_dpbf16_ps(sum, std::bit_cast<__m512bh>(factor), std::bit_cast<__m512bh>(factor));
#endif
  return sum * factor + factor;
}

template <bool kPairs>
void MultiplyAdd(int64_t rounds) {
  Vector sums[kSums];
  for (int64_t index = 0; index < kSums; ++index) sums[index] = Vector{} + static_cast<float>(index);
  const Vector half = Vector{} + 0.5F;
  for (int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 16
    for (Vector& sum : sums) sum = Step<kPairs>(sum, half);
  }
  for (const Vector& sum : sums) Keep(sum);
}

template <bool kPastCache>
void Move(const Vector* from, int64_t read_lines, Vector* to, int64_t written_lines) {
  const int64_t stream_lines = read_lines / kReadStreams;
  const int64_t steps = std::max<int64_t>(std::max(read_lines, written_lines) / kStepLines, 1);
  // In fixed point, to spare a division at each step.
  const int64_t read_pace = (stream_lines << 20) / steps;
  const int64_t write_pace = (written_lines << 20) / steps;
  Vector sums[kReadStreams] = {Vector{} + 1};  // some CPUs write zeros twice as fast as anything else
  for (int64_t step = 1, read = 0, written = 0; step <= steps; ++step) {
    for (; read < (step * read_pace >> 20) * kLineVectors; read += kLineVectors) {
      for (int64_t stream = 0; stream < kReadStreams; ++stream) {
        const Vector* line = from + stream * stream_lines * kLineVectors + read;
        __builtin_prefetch(line + kLinesAhead * kLineVectors);
        for (int64_t index = 0; index < kLineVectors; ++index) sums[stream] += line[index];
      }
    }
    for (; written < (step * write_pace >> 20) * kLineVectors; ++written) {
      if constexpr (kPastCache) {
        StorePastCache(to + written, sums[0]);
      } else {
        __builtin_prefetch(to + written + kLinesAhead * kLineVectors, 1);
        to[written] = sums[0];
      }
    }
  }
  for (const Vector& sum : sums) Keep(sum);
}

}  // namespace

// With `in_pairs`, of bfloat16 values two at a time, if the CPU can.
extern "C" void RepeatMultiplyAdds(int64_t flops, bool in_pairs, int threads, int64_t repeats) {
  constexpr int64_t kFlopsPerRound = 2 * kSums * kVectorBytes / int64_t{sizeof(float)};
  const int64_t rounds = flops * repeats / threads / kFlopsPerRound;
#pragma omp parallel num_threads(threads)
  in_pairs ? MultiplyAdd<true>(rounds / kTermsOfPairs) : MultiplyAdd<false>(rounds);
}

// `memory` starts a cache line, holds finite floats, and has room for what is read and then what is written.
extern "C" void RepeatMoves(void* memory, int64_t read, int64_t written, bool past_cache, int threads,
                            int64_t repeats) {
  const int64_t read_lines = read / kLineBytes / threads;
  const int64_t written_lines = written / kLineBytes / threads;
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread) {
    Vector* own = static_cast<Vector*>(memory) + thread * (read_lines + written_lines) * kLineVectors;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
      (past_cache ? Move<true> : Move<false>)(own, read_lines, own + read_lines * kLineVectors,
                                              written_lines);
    }
  }
}
