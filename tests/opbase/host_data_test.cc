#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <limits>

#include "aclnn/acl_meta.h"
#include "narrow_float_table.h"
#include "opdev/common_types.h"
#include "opdev/make_op_executor.h"
#include "opdev/op_executor.h"
#include "support/reference.h"
#include "support/status.h"

namespace test {
namespace {

using Bytes = std::vector<std::byte>;

constexpr std::byte kUntouched{0xA5};
constexpr aclDataType kTargets[] = {ACL_FLOAT,  ACL_FLOAT16, ACL_BF16,  ACL_DOUBLE, ACL_BOOL,
                                    ACL_INT8,   ACL_INT16,   ACL_INT32, ACL_INT64,  ACL_UINT8,
                                    ACL_UINT16, ACL_UINT32,  ACL_UINT64};

// The rules in which a host tensor differs from aclnnCast, and then that operator's reference.
Value Expected(Real value, Kind source, aclDataType target) {
  if (target == ACL_FLOAT16) return RoundToFormat(value, 10, 15);
  if (target == ACL_BF16) return RoundToFormat(value, 7, 127);
  if (target == ACL_BOOL && source == Kind::kFloat) return std::abs(value) > 0x1p-23L ? 1 : 0;
  return Converted(value, source, target);
}

// Whole blocks of small numbers, which have a quick path. Then, in both signs: the ends of every integer
// type, the bool threshold, and ties of the half types at every exponent, each with its neighbours in T.
template <class T>
std::vector<T> BuiltInSamples() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> samples;
  const auto add = [&](Real value) {
    if (value < Real(Limits::lowest()) || value > Real(Limits::max())) return;
    const auto sample = static_cast<T>(value);
    if constexpr (std::is_floating_point_v<T>) {
      samples.insert(samples.end(),
                     {std::nextafter(sample, T{0}), sample, std::nextafter(sample, 2 * sample)});
    } else {
      const auto bits = static_cast<uint64_t>(sample);
      samples.insert(samples.end(), {static_cast<T>(bits - 1), sample, static_cast<T>(bits + 1)});
    }
  };
  Random random(1);
  for (int index = 0; index < 400; ++index) {
    add(std::ldexp(Real(random.Between(-999, 999)), static_cast<int>(random.Between(-10, 10))));
  }
  for (int exponent = -152; exponent <= 130; ++exponent) {
    for (const Real digits :
         {1.0L, 1.5L, 1 + 0x1p-8L, 1 + 0x3p-8L, 1 + 0x1p-11L, 1 + 0x3p-11L, 2 - 0x1p-8L, 2 - 0x1p-11L}) {
      add(std::ldexp(digits, exponent));
      add(-std::ldexp(digits, exponent));
    }
  }
  samples.insert(samples.end(),
                 {Limits::lowest(), Limits::max(), Limits::denorm_min(), static_cast<T>(-0.0)});
  if constexpr (std::is_floating_point_v<T>) {
    samples.insert(samples.end(),
                   {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), Limits::signaling_NaN()});
  }
  return samples;
}

// Values of one type, and what they mean.
struct Samples {
  template <class T>
  static Samples Of() {
    Samples samples;
    if constexpr (std::is_class_v<T>) {
      for (const auto [number, code] : ReadTable(kTableName<T>, "decode"))
        samples.Add(T::FromBits(code), number);
    } else {
      for (const T sample : BuiltInSamples<T>()) samples.Add(sample, sample);
    }
    return samples;
  }

  template <class T>
  void Add(T sample, Real value) {
    bytes.resize(bytes.size() + sizeof(T));
    std::memcpy(&bytes[bytes.size() - sizeof(T)], &sample, sizeof(T));
    values.push_back(value);
  }

  int64_t count() const { return std::ssize(values); }

  Bytes bytes;
  std::vector<Real> values;
};

// One source type behind function pointers, so that the tests are compiled once.
struct Source {
  template <class T,
            void (aclTensor::*kSetter)(const T*, uint64_t, op::DataType) const = &aclTensor::SetData<T>>
  static Source Of(const char* name) {
    return {name,
            sizeof(T),
            std::is_integral_v<T> ? Kind::kInteger : Kind::kFloat,
            Samples::Of<T>,
            [](const aclTensor* tensor, const std::byte* values, int64_t count, aclDataType target) {
              (tensor->*kSetter)(reinterpret_cast<const T*>(values), count,
                                 static_cast<op::DataType>(target));
            },
            [](const aclTensor* tensor, int64_t index, const std::byte* value, aclDataType target) {
              tensor->SetData(index, *reinterpret_cast<const T*>(value), static_cast<op::DataType>(target));
            }};
  }

  const char* name;
  int64_t size;
  Kind kind;
  Samples (*samples)();
  void (*set)(const aclTensor*, const std::byte* values, int64_t count, aclDataType target);
  void (*set_one)(const aclTensor*, int64_t index, const std::byte* value, aclDataType target);
};

void PrintTo(const Source& source, std::ostream* out) { *out << source.name; }

std::byte* StorageOf(const aclTensor* tensor) { return static_cast<std::byte*>(tensor->GetStorageAddr()); }

// A tensor of bytes, whatever the target will be.
const aclTensor* UntouchedBytes(aclOpExecutor& executor, int64_t size) {
  const aclTensor* tensor = executor.AllocHostTensor(op::Shape{size}, op::DT_UINT8);
  if (tensor == nullptr) throw std::runtime_error(aclGetRecentErrMsg());
  std::fill_n(StorageOf(tensor), size, kUntouched);
  return tensor;
}

bool AreUntouched(const std::byte* bytes, int64_t size) {
  return std::count(bytes, bytes + size, kUntouched) == size;
}

template <class T>
std::vector<T> Contents(const aclTensor* tensor, size_t count) {
  std::vector<T> values(count);
  std::memcpy(values.data(), tensor->GetStorageAddr(), count * sizeof(T));
  return values;
}

// `size` bytes of the samples, starting again when they run out.
Bytes Repeated(const Bytes& samples, int64_t size) {
  Bytes bytes(size);
  for (int64_t at = 0; at < size; at += std::ssize(samples)) {
    std::copy_n(samples.begin(), std::min(std::ssize(samples), size - at), bytes.begin() + at);
  }
  return bytes;
}

// Whether `out` holds `count` samples, repeated as need be, as `target`.
testing::AssertionResult Holds(const std::byte* out, aclDataType target, const Samples& samples, Kind kind,
                               int64_t count) {
  const int64_t size = SizeOf(target);
  for (int64_t index = 0; index < count; ++index) {
    const std::byte* element = out + index * size;
    // An element that equals the one a period earlier has been checked.
    if (index >= samples.count() && std::memcmp(element, element - samples.count() * size, size) == 0)
      continue;
    const Real value = samples.values[index % samples.count()];
    const Value expected = Expected(value, kind, target);
    if (!Identical(Decode(element, target), expected) || (target == ACL_BOOL && *element > std::byte{1})) {
      return testing::AssertionFailure()
             << "element " << index << " of " << count << ": " << value << " as dtype " << target << " is "
             << Decode(element, target).real() << ", not " << expected.real();
    }
  }
  return testing::AssertionSuccess();
}

// The source starts one element past an aligned address, and ends where its allocation does.
void CheckBulk(const Source& source, const Samples& samples, aclDataType target, int64_t count) {
  constexpr int64_t kMargin = 256;
  aclOpExecutor executor;
  const aclTensor* tensor = UntouchedBytes(executor, count * SizeOf(target) + kMargin);
  Bytes values = Repeated(samples.bytes, (count + 1) * source.size);
  std::shift_right(values.begin(), values.end(), source.size);
  source.set(tensor, values.data() + source.size, count, target);
  EXPECT_TRUE(Holds(StorageOf(tensor), target, samples, source.kind, count));
  EXPECT_TRUE(AreUntouched(StorageOf(tensor) + count * SizeOf(target), kMargin))
      << count << " as dtype " << target;
}

class HostDataFrom : public testing::TestWithParam<Source> {
 protected:
  const Source& source_ = GetParam();
  const Samples samples_ = source_.samples();
};

#define SETTER(T, Name) Source::Of<T, &aclTensor::Name>(#Name)
#define NARROW_SETTER(Name) SETTER(op::Name, Set##Name##Data)
INSTANTIATE_TEST_SUITE_P(HostData, HostDataFrom,
                         testing::Values(SETTER(float, SetFloatData), SETTER(bool, SetBoolData),
                                         SETTER(int64_t, SetIntData), SETTER(op::fp16_t, SetFp16Data),
                                         SETTER(op::bfloat16, SetBf16Data), NARROW_SETTER(Float8E5M2),
                                         NARROW_SETTER(Float8E4M3FN), NARROW_SETTER(Float8E8M0),
                                         NARROW_SETTER(Float6E3M2), NARROW_SETTER(Float6E2M3),
                                         NARROW_SETTER(Float4E2M1), NARROW_SETTER(Float4E1M2),
                                         NARROW_SETTER(HiFloat8), NARROW_SETTER(HiFloat4),
                                         Source::Of<double>("double"), Source::Of<int8_t>("int8"),
                                         Source::Of<int16_t>("int16"), Source::Of<int32_t>("int32"),
                                         Source::Of<uint8_t>("uint8"), Source::Of<uint16_t>("uint16"),
                                         Source::Of<uint32_t>("uint32"), Source::Of<uint64_t>("uint64")),
                         testing::PrintToStringParamName());

// The count is enough for several threads.
TEST_P(HostDataFrom, EverySampleReachesEveryTargetInBulk) {
  for (const aclDataType target : kTargets) CheckBulk(source_, samples_, target, 70001);
}

TEST_P(HostDataFrom, EverySampleReachesEveryTargetByIndex) {
  for (const aclDataType target : kTargets) {
    aclOpExecutor executor;
    const aclTensor* tensor = UntouchedBytes(executor, samples_.count() * SizeOf(target));
    // Backwards, so that a write past its element would show.
    for (int64_t index = samples_.count() - 1; index >= 0; --index) {
      source_.set_one(tensor, index, &samples_.bytes[index * source_.size], target);
    }
    EXPECT_TRUE(Holds(StorageOf(tensor), target, samples_, source_.kind, samples_.count()));
  }
}

TEST_P(HostDataFrom, NoCountLosesOrAddsAnElement) {
  for (const aclDataType target : kTargets) {
    for (const int64_t count : {0, 1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 1023, 1024, 1025}) {
      CheckBulk(source_, samples_, target, count);
    }
  }
}

TEST_P(HostDataFrom, TheSourceMayLieInTheStorage) {
  for (const aclDataType target : {ACL_INT8, ACL_FLOAT16, ACL_DOUBLE}) {
    for (const int64_t count : {5, 2100}) {
      for (const int64_t offset : {0, 8}) {
        aclOpExecutor executor;
        const aclTensor* tensor = UntouchedBytes(executor, 8 * count + offset);
        std::ranges::copy(Repeated(samples_.bytes, count * source_.size), StorageOf(tensor) + offset);
        source_.set(tensor, StorageOf(tensor) + offset, count, target);
        EXPECT_TRUE(Holds(StorageOf(tensor), target, samples_, source_.kind, count));
      }
    }
  }
}

TEST(HostData, OutputsMayOutgrowTheCache) {
  CheckBulk(Source::Of<float>(""), Samples::Of<float>(), ACL_INT64, 4'500'001);
  CheckBulk(Source::Of<op::HiFloat8>(""), Samples::Of<op::HiFloat8>(), ACL_FLOAT, 10'500'001);
}

TEST(HostData, TheCallersRoundingModeHasNoEffectAndIsKept) {
  aclOpExecutor executor;
  const aclTensor* tensor = executor.AllocHostTensor(op::Shape{100}, op::DT_FLOAT);
  const std::vector<double> values(100, 1 + 0x1p-30);
  for (const size_t count : {1, 100}) {
    std::fesetround(FE_UPWARD);
    tensor->SetData(values.data(), count, op::DT_FLOAT);
    const volatile double value = values[0];
    const volatile auto rounded_by_caller = static_cast<float>(value);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(Contents<float>(tensor, count), std::vector<float>(count, 1));
    EXPECT_GT(rounded_by_caller, 1);
  }
}

TEST(HostData, EveryBuiltInIntegerTypeIsASource) {
  aclOpExecutor executor;
  const aclTensor* tensor = executor.AllocHostTensor(op::Shape{5}, op::DT_DOUBLE);
  tensor->SetData(0, 'a', op::DT_DOUBLE);
  tensor->SetData(1, -(1LL << 40), op::DT_DOUBLE);
  tensor->SetData(2, 1ULL << 63, op::DT_DOUBLE);
  tensor->SetData(3, u'\xFFFF', op::DT_DOUBLE);
  tensor->SetData(4, L'b', op::DT_DOUBLE);
  EXPECT_EQ(Contents<double>(tensor, 5), (std::vector<double>{97, -0x1p40, 0x1p63, 65535, 98}));
}

TEST(HostData, TheTargetNeedNotBeTheTensorsType) {
  using namespace op;
  aclOpExecutor executor;
  const aclTensor* tensor = executor.AllocHostTensor(Shape{2, 2}, DT_FLOAT);
  EXPECT_EQ(tensor->Numel(), 4);
  EXPECT_EQ(tensor->GetPlacement(), TensorPlacement::kOnHost);
  const float values[] = {1.9F, -2.9F, 1e9F, -1e9F, NAN, 0.5F, 7, 8};
  tensor->SetFloatData(values, 8, DT_INT16);
  EXPECT_EQ(Contents<int16_t>(tensor, 8), (std::vector<int16_t>{1, -2, 32767, -32768, 0, 0, 7, 8}));
  EXPECT_EQ(tensor->GetDataType(), DT_FLOAT);
}

TEST(HostData, AnExecutorConvertsTheValuesOfANewTensor) {
  auto executor = CREATE_EXECUTOR();
  ASSERT_NE(executor.get(), nullptr);
  const op::Float8E5M2 values[] = {1.0F, -2.0F, 0.75F};
  const aclTensor* tensor = executor->AllocHostTensor(values, 3, op::DT_DOUBLE);
  ASSERT_NE(tensor, nullptr);
  EXPECT_EQ(tensor->Numel(), 3);
  EXPECT_EQ(tensor->GetPlacement(), op::TensorPlacement::kOnHost);
  EXPECT_EQ(Contents<double>(tensor, 3), (std::vector<double>{1, -2, 0.75}));
}

TEST(HostData, ANewTensorWithoutValuesHoldsZeros) {
  aclOpExecutor executor;
  const aclTensor* tensor = executor.AllocHostTensor(nullptr, 3, op::DT_INT32);
  ASSERT_NE(tensor, nullptr);
  EXPECT_EQ(tensor->Numel(), 3);
  tensor->SetData(1, 2.5, op::DT_INT32);
  EXPECT_EQ(Contents<int32_t>(tensor, 3), (std::vector<int32_t>{0, 2, 0}));
}

class HostDataRefusal : public testing::Test {
 protected:
  static constexpr int64_t kSize = 16;

  HostDataRefusal() { aclGetRecentErrMsg(); }

  // The error text, after checking that nothing was written.
  std::string Refusal() const {
    EXPECT_TRUE(AreUntouched(StorageOf(tensor_), kSize));
    const char* text = aclGetRecentErrMsg();
    return text != nullptr ? text : "";
  }

  aclOpExecutor executor_;
  const aclTensor* tensor_ = UntouchedBytes(executor_, kSize);
  const float values_[5] = {1, 2, 3, 4, 5};
};

TEST_F(HostDataRefusal, ABadTargetListsTheValidOnes) {
  for (const int target : {int{ACL_COMPLEX64}, int{ACL_STRING}, int{ACL_INT4}, int{ACL_DT_UNDEFINED}, 1000}) {
    tensor_->SetFloatData(values_, 1, static_cast<op::DataType>(target));
    const std::string text = Refusal();
    for (const char* valid : {"float32", "float16", "bfloat16", "float64", "bool", "int8", "int16", "int32",
                              "int64", "uint8", "uint16", "uint32", "uint64"}) {
      EXPECT_NE(text.find(valid), std::string::npos) << valid << " is not in: " << text;
    }
  }
}

TEST_F(HostDataRefusal, ANullSource) {
  tensor_->SetFloatData(nullptr, 1, op::DT_FLOAT);
  EXPECT_NE(Refusal().find("null"), std::string::npos);
}

TEST_F(HostDataRefusal, MoreBytesThanTheStorageHolds) {
  tensor_->SetFloatData(values_, 5, op::DT_FLOAT);
  EXPECT_NE(Refusal().find("bytes"), std::string::npos);
  tensor_->SetFloatData(values_, 3, op::DT_DOUBLE);
  EXPECT_NE(Refusal().find("bytes"), std::string::npos);
  // In bytes, this count wraps around to 4.
  tensor_->SetFloatData(values_, (uint64_t{1} << 62) + 1, op::DT_FLOAT);
  EXPECT_NE(Refusal().find("bytes"), std::string::npos);
}

TEST_F(HostDataRefusal, AnIndexOutsideTheStorage) {
  for (const int64_t index :
       {int64_t{4}, int64_t{-1}, int64_t{1} << 62, std::numeric_limits<int64_t>::max()}) {
    tensor_->SetData(index, 1.0F, op::DT_FLOAT);
    EXPECT_NE(Refusal(), "") << index;
  }
}

TEST_F(HostDataRefusal, ADeviceTensorIsSilentlyLeftAlone) {
  void* memory = nullptr;
  ASSERT_OK(aclrtMalloc(&memory, kSize, ACL_MEM_MALLOC_HUGE_FIRST));
  ASSERT_OK(aclrtMemcpy(memory, kSize, StorageOf(tensor_), kSize, ACL_MEMCPY_HOST_TO_DEVICE));
  const int64_t extent = 4;
  const aclTensor* on_device =
      aclCreateTensor(&extent, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &extent, 1, memory);
  ASSERT_NE(on_device, nullptr);
  on_device->SetFloatData(values_, 4, op::DT_FLOAT);
  on_device->SetData(0, 1.0F, op::DT_FLOAT);
  ASSERT_OK(aclrtMemcpy(StorageOf(tensor_), kSize, memory, kSize, ACL_MEMCPY_DEVICE_TO_HOST));
  EXPECT_EQ(Refusal(), "");
  EXPECT_OK(aclDestroyTensor(on_device));
  EXPECT_OK(aclrtFree(memory));
}

}  // namespace
}  // namespace test
