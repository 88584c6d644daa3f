// The generator's rounds, on a block to each lane, and the loops that make distributions of its numbers.
#include <cstring>

#include "compute/elementwise/family_simd.h"
#include "compute/random/philox_kernels.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// Each word has a 64-bit lane, since vectors multiply 32 bits by 32 only into 64. The rounds leave rubbish in
// the high halves, which the multiplication ignores.
using WordTag = hn::ScalableTag<uint64_t>;
using Words = hn::Vec<WordTag>;

HWY_INLINE Words LowHalvesTimes(Words words, uint32_t factor) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(WordTag(), (hn::GetLane(words) & UINT32_MAX) * factor);
#else
  const hn::Repartition<uint32_t, WordTag> d32;
  return hn::MulEven(hn::BitCast(d32, words), hn::Set(d32, factor));
#endif
}

// For each block, its first two words as one number and its last two as another.
struct alignas(64) PhiloxBatch {
  HWY_INLINE PhiloxBatch(int64_t batch, RandomStream stream) {
    const WordTag d;
    constexpr int64_t kWidth = hn::MaxLanes(WordTag());
    constexpr int kAbreast = kWidth > 1 ? 4 : 2;  // to hide the latency of the multiplications
    for (int64_t at = 0; at < kPhiloxBatch; at += kAbreast * kWidth) {
      Words x[kAbreast][4];
      for (int each = 0; each < kAbreast; ++each) {
        x[each][0] = hn::Add(hn::Iota(d, 0),
                             hn::Set(d, static_cast<uint64_t>(batch * kPhiloxBatch + at + each * kWidth)));
        x[each][1] = hn::ShiftRight<32>(x[each][0]);
        x[each][2] = hn::Set(d, stream.offset);
        x[each][3] = hn::Set(d, stream.offset >> 32);
      }
#pragma GCC unroll 10
      for (uint64_t round = 0; round < 10; ++round) {
        const Words low_key = hn::Set(d, stream.seed + round * 0x9E3779B9);
        const Words high_key = hn::Set(d, (stream.seed >> 32) + round * 0xBB67AE85);
        for (auto& block : x) {
          const Words first = LowHalvesTimes(block[0], 0xD2511F53);
          const Words third = LowHalvesTimes(block[2], 0xCD9E8D57);
          block[0] = hn::Xor(hn::ShiftRight<32>(third), hn::Xor(block[1], low_key));
          block[2] = hn::Xor(hn::ShiftRight<32>(first), hn::Xor(block[3], high_key));
          block[1] = third;
          block[3] = first;
        }
      }
      for (int each = 0; each < kAbreast; ++each) {
        hn::Store(Joined(x[each][0], x[each][1]), d, front + at + each * kWidth);
        hn::Store(Joined(x[each][2], x[each][3]), d, back + at + each * kWidth);
      }
    }
  }

  HWY_INLINE static Words Joined(Words low, Words high) {
    return hn::Or(hn::And(low, hn::Set(WordTag(), UINT32_MAX)), hn::ShiftLeft<32>(high));
  }

  // All words, in order.
  HWY_INLINE void Interleave(uint64_t (&pairs)[2 * kPhiloxBatch]) const {
    for (int64_t block = 0; block < kPhiloxBatch; ++block) {
      pairs[2 * block] = front[block];
      pairs[2 * block + 1] = back[block];
    }
  }

  uint64_t front[kPhiloxBatch];
  uint64_t back[kPhiloxBatch];
};

void UnitFloats(std::byte* out, int64_t batch, RandomStream stream) {
  uint64_t pairs[2 * kPhiloxBatch];
  PhiloxBatch(batch, stream).Interleave(pairs);
  for (size_t at = 0; at < sizeof(pairs); at += sizeof(float)) {
    const auto word = LoadUnaligned<uint32_t>(reinterpret_cast<const std::byte*>(pairs) + at);
    StoreUnaligned(static_cast<float>(static_cast<int32_t>(word >> 8)) * 0x1p-24F, out + at);
  }
}

void UnitDoubles(std::byte* out, int64_t batch, RandomStream stream) {
  uint64_t pairs[2 * kPhiloxBatch];
  PhiloxBatch(batch, stream).Interleave(pairs);
  for (int64_t at = 0; at < 2 * kPhiloxBatch; ++at)
    StoreUnaligned(static_cast<double>(static_cast<int64_t>(pairs[at] >> 11)) * 0x1p-53,
                   out + at * sizeof(double));
}

void RawWords(std::byte* out, int64_t batch, RandomStream stream) {
  uint64_t pairs[2 * kPhiloxBatch];
  PhiloxBatch(batch, stream).Interleave(pairs);
  std::memcpy(out, pairs, sizeof(pairs));
}

void KeepBits(std::byte* out, int64_t batch, RandomStream stream, uint32_t limit) {
  uint32_t words[4 * kPhiloxBatch];
  RawWords(reinterpret_cast<std::byte*>(words), batch, stream);
  uint8_t keeps[std::size(words)];
  for (size_t at = 0; at < std::size(words); ++at) keeps[at] = (words[at] >> 8) < limit ? 1 : 0;
  // The product gathers the lowest bit of each byte in its highest byte.
  for (size_t at = 0; at < std::size(keeps); at += 8)
    out[at / 8] = static_cast<std::byte>(LoadUnaligned<uint64_t>(keeps + at) * 0x0102040810204080 >> 56);
}

// The normal quantile at the middle of the number's step, which reaches 5.4 deviations. The inverse of erf is
// that of Giles, "Approximating the erfinv function" (2010).
struct NormalOp : On<DTypeSet{DType::kFloat32}, 2> {
  template <class V>
  HWY_INLINE static V Apply(V unit, V mean, V deviation) {
    const V one = Constant(unit, 1);
    const V x = Add(Sub(Add(unit, unit), one), Constant(unit, 0x1p-24));
    const V w = Neg(SplitLog(Mul(Sub(one, x), Add(one, x))).Natural());
    V ratio =
        Polynomial(Sub(w, Constant(w, 2.5)), 2.81022636e-08, 3.43273939e-07, -3.5233877e-06, -4.39150654e-06,
                   0.00021858087, -0.00125372503, -0.00417768164, 0.246640727, 1.50140941);
    if (const auto is_central = Lt(w, Constant(w, 5)); !hn::AllTrue(hn::DFromV<V>(), is_central)) {
      ratio = IfThenElse(
          is_central, ratio,
          Polynomial(Sub(hn::Sqrt(w), Constant(w, 3)), -0.000200214257, 0.000100950558, 0.00134934322,
                     -0.00367342844, 0.00573950773, -0.0076224613, 0.00943887047, 1.00167406, 2.83297682));
    }
    return MulAdd(Mul(Mul(ratio, x), Constant(x, M_SQRT2)), deviation, mean);
  }
};

struct DropoutDoMaskOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto x, auto keeps, auto scale) { return Mul(x, Mul(keeps, scale)); }
};

// Not fused, so that every instruction set gives the same bits.
struct UniformOp : On<kWideFloats, 3> {
  HWY_INLINE static auto Apply(auto unit, auto low, auto width, auto highest) {
    return Min(Add(low, Mul(unit, width)), highest);
  }
};

}  // namespace

constinit const PhiloxKernels kPhiloxKernels = {UnitFloats, UnitDoubles, RawWords, KeepBits};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(Uniform, Family<UniformOp, 1>());
FOOTHILL_LOOPS(Normal, Family<NormalOp, 1>());
FOOTHILL_LOOPS(DropoutDoMask, Family<DropoutDoMaskOp, 2>());

}  // namespace foothill::compute
