#include "ascendc/harness.h"

#include <algorithm>
#include <cmath>

namespace test {
namespace {

// Wrapped, so that the launch does not see a pointer to host memory among its arguments.
struct Body {
  const std::function<void()>* function;
};

__global__ __aicore__ void RunBody(Body body) { (*body.function)(); }

}  // namespace

aclError RunKernel(uint32_t blocks, const std::function<void()>& body) {
  FOOTHILL_LAUNCHER("test_kernel", blocks, RunBody)(Body{&body});
  return aclrtSynchronizeStream(nullptr);
}

void ForSeeds(const std::function<void(Random&)>& body, uint64_t count) {
  for (uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    EXPECT_OK(RunKernel(1, [&] {
      const TPipe pipe;
      Random random(seed);
      body(random);
    }));
    if (testing::Test::HasFailure()) ADD_FAILURE() << "seed " << seed;
  }
}

Buffer::Buffer(aclDataType dtype, Random& random, const std::function<Value()>& next)
    : dtype_(dtype), expected_(kBytes / SizeOf(dtype)) {
  GetTPipePtr()->InitBuffer(buffer_, kBytes);
  for (size_t index = 0; index < expected_.size(); ++index) {
    expected_[index] = next ? Converted(next(), Kind::kFloat, dtype) : random.Any(dtype);
    Encode(expected_[index], dtype, data() + index * SizeOf(dtype));
  }
}

std::byte* Buffer::data() const { return reinterpret_cast<std::byte*>(As<uint8_t>().GetPhyAddr()); }

void Buffer::Expect(int64_t index, Real value) {
  expected_.at(index) =
      dtype_ == ACL_FLOAT16 ? RoundToFormat(value, 10, 15) : Converted(value, Kind::kInteger, dtype_);
}

testing::AssertionResult Buffer::IsAsExpected(int ulps) const {
  const Real unit = dtype_ == ACL_FLOAT ? 0x1p-23L : 0x1p-10L;
  const Real smallest = dtype_ == ACL_FLOAT ? 0x1p-149L : 0x1p-24L;
  for (size_t index = 0; index < expected_.size(); ++index) {
    const Real got = Decode(data() + index * SizeOf(dtype_), dtype_).real();
    const Real wanted = expected_[index].real();
    const Real slack = KindOf(dtype_) == Kind::kFloat && std::isfinite(wanted)
                           ? ulps * std::max(unit * std::abs(wanted), smallest)
                           : 0;
    if (!Identical(got, wanted) && !(std::abs(got - wanted) <= slack)) {
      return testing::AssertionFailure()
             << "element " << index << " of dtype " << dtype_ << " is " << got << ", not " << wanted;
    }
  }
  return testing::AssertionSuccess();
}

Form::Form(Random& random, int64_t lanes_per_repeat, bool allows_count)
    : kind(static_cast<Kind>(random.Between(allows_count ? kCount : kLength, kBits))),
      lanes(lanes_per_repeat),
      count(static_cast<int32_t>(random.Between(1, 5 * lanes))),
      length(random.OneIn(2) ? lanes : random.Between(1, lanes)),
      repeats(static_cast<uint8_t>(random.Between(1, 5))) {
  for (uint64_t& word : bits)
    word = static_cast<uint64_t>(random.Between(0, UINT32_MAX)) << (32 * random.Between(0, 1)) |
           1U << random.Between(0, 31);
  const bool is_dense = kind == kCount || random.OneIn(3);
  for (int operand = 0; operand < 3; ++operand) {
    block[operand] = static_cast<uint8_t>(is_dense ? 1 : random.Between(operand == 0 ? 1 : 0, 3));
    step[operand] = static_cast<uint8_t>(is_dense ? 8 : random.Between(0, 30));
  }
  if (kind == kCount) repeats = static_cast<uint8_t>((count + lanes - 1) / lanes);
}

bool Form::IsOn(int64_t repeat, int64_t lane) const {
  if (kind == kCount) return repeat * lanes + lane < count;
  return kind == kLength ? lane < static_cast<int64_t>(length) : (bits[lane / 64] >> (lane % 64) & 1) != 0;
}

void Form::ForEachLane(const std::function<void(int64_t, int64_t)>& visit) const {
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    for (int64_t lane = 0; lane < lanes; ++lane) {
      if (IsOn(repeat, lane)) visit(repeat, lane);
    }
  }
}

int64_t Form::Index(int operand, int64_t size, int64_t repeat, int64_t lane) const {
  if (kind == kCount) return repeat * lanes + lane;
  const int64_t per_block = 32 / size;
  return (repeat * step[operand] + lane / per_block * block[operand]) * per_block + lane % per_block;
}

}  // namespace test
