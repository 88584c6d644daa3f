#include <algorithm>
#include <cmath>
#include <string_view>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_maximum.h"
#include "aclnnop/aclnn_minimum.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_sub.h"
#include "support/tensor.h"

namespace test {
namespace {

enum class Op : uint8_t { kAdd, kSub, kMul, kDiv, kMaximum, kMinimum };

// torch.result_type of a tensor (the row) and another operand (the column), with a letter for each of
// kArithmeticTypes. PyTorch's complex32 stands as complex64.
constexpr std::string_view kLetters = "fhbdcsiluoCZ";
constexpr std::string_view kWithTensor[] = {"fffdffffffCZ", "fhfdhhhhhhCZ", "ffbdbbbbbbCZ", "ddddddddddZZ",
                                            "fhbdcsilscCZ", "fhbdssilssCZ", "fhbdiiiliiCZ", "fhbdllllllCZ",
                                            "fhbdssiluuCZ", "fhbdcsiluoCZ", "CCCZCCCCCCCZ", "ZZZZZZZZZZZZ"};
constexpr std::string_view kWithRank0[] = {"ffffffffffCC", "hhhhhhhhhhCC", "bbbbbbbbbbCC", "ddddddddddZZ",
                                           "fhbdccccccCZ", "fhbdssssssCZ", "fhbdiiiiiiCZ", "fhbdllllllCZ",
                                           "fhbduuuuuuCZ", "fhbdcsiluoCZ", "CCCCCCCCCCCC", "ZZZZZZZZZZZZ"};
constexpr std::string_view kWithScalar[] = {"ffffffffffCC", "hhhhhhhhhhCC", "bbbbbbbbbbCC", "ddddddddddZZ",
                                            "ffffccccccCC", "ffffssssssCC", "ffffiiiiiiCC", "ffffllllllCC",
                                            "ffffuuuuuuCC", "ffffllllloCC", "CCCCCCCCCCCC", "ZZZZZZZZZZZZ"};

aclDataType LookUp(const std::string_view* table, aclDataType row, aclDataType column) {
  const auto index = [](aclDataType dtype) {
    return std::ranges::find(kArithmeticTypes, dtype) - kArithmeticTypes.begin();
  };
  return kArithmeticTypes[kLetters.find(table[index(row)][index(column)])];
}

aclDataType Widened(aclDataType dtype) {
  return dtype == ACL_FLOAT16 || dtype == ACL_BF16 ? ACL_FLOAT : dtype;
}

// The right results: a sum may or may not be fused, and either zero is the larger of the two.
template <class T>
Values FloatResults(Op op, T a, T b, T alpha) {
  if (op == Op::kSub) alpha = -alpha;
  if (op <= Op::kSub) return {std::fma(alpha, b, a), a + alpha * b};
  if (op <= Op::kDiv) return {op == Op::kMul ? a * b : a / b};
  if (std::isnan(a) || std::isnan(b)) return {NAN};
  if (a == b) return {a, b};
  return {op == Op::kMaximum ? std::max(a, b) : std::min(a, b)};
}

Value IntegerResult(Op op, Real a, Real b, Real alpha) {
  if (op >= Op::kMaximum) return op == Op::kMaximum ? std::max(a, b) : std::min(a, b);
  const auto bits = [](Real value) { return static_cast<uint64_t>(static_cast<int64_t>(value)); };
  if (op == Op::kMul) return static_cast<Real>(bits(a) * bits(b));
  return static_cast<Real>(op == Op::kAdd ? bits(a) + bits(alpha) * bits(b)
                                          : bits(a) - bits(alpha) * bits(b));
}

bool IsRight(Op op, Value a, Value b, Value alpha, aclDataType dtype, aclDataType out, Value got) {
  if (KindOf(dtype) == Kind::kComplex) {
    if (op == Op::kDiv && b == Value(0)) return !std::isfinite(got.real()) && !std::isfinite(got.imag());
    const Value exact = op == Op::kMul   ? a * b
                        : op == Op::kDiv ? a / b
                        : op == Op::kAdd ? a + alpha * b
                                         : a - alpha * b;
    const Real scale = op <= Op::kSub ? std::abs(a) + std::abs(alpha * b) : std::abs(exact);
    const Real epsilon = dtype == ACL_COMPLEX64 || out == ACL_COMPLEX64 ? 0x1p-23L : 0x1p-52L;
    return std::abs(got - exact) <= 4 * epsilon * scale;
  }
  Values results;
  if (KindOf(dtype) != Kind::kFloat) {
    results = {IntegerResult(op, a.real(), b.real(), alpha.real())};
  } else if (dtype == ACL_DOUBLE) {
    results = FloatResults(op, static_cast<double>(a.real()), static_cast<double>(b.real()),
                           static_cast<double>(alpha.real()));
  } else {
    results = FloatResults(op, static_cast<float>(a.real()), static_cast<float>(b.real()),
                           static_cast<float>(alpha.real()));
  }
  return std::ranges::any_of(results, [&](Value result) {
    return Identical(got, Converted(Converted(result, KindOf(dtype), dtype), KindOf(dtype), out));
  });
}

aclError RunOnTensors(Op op, const Tensor& self, const Tensor& other, const Scalar& alpha,
                      const Tensor* out) {
  switch (op) {
    case Op::kAdd:
      return out != nullptr ? RUN(Add, self, other, alpha, *out) : RUN(InplaceAdd, self, other, alpha);
    case Op::kSub:
      return out != nullptr ? RUN(Sub, self, other, alpha, *out) : RUN(InplaceSub, self, other, alpha);
    case Op::kMul:
      return out != nullptr ? RUN(Mul, self, other, *out) : RUN(InplaceMul, self, other);
    case Op::kDiv:
      return out != nullptr ? RUN(Div, self, other, *out) : RUN(InplaceDiv, self, other);
    case Op::kMaximum:
      return RUN(Maximum, self, other, out != nullptr ? *out : self);
    default:
      return RUN(Minimum, self, other, out != nullptr ? *out : self);
  }
}

aclError RunOnScalar(Op op, const Tensor& self, const Scalar& other, const Scalar& alpha, const Tensor* out) {
  switch (op) {
    case Op::kAdd:
      return out != nullptr ? RUN(Adds, self, other, alpha, *out) : RUN(InplaceAdds, self, other, alpha);
    case Op::kSub:
      return out != nullptr ? RUN(Subs, self, other, alpha, *out) : RUN(InplaceSubs, self, other, alpha);
    case Op::kMul:
      return out != nullptr ? RUN(Muls, self, other, *out) : RUN(InplaceMuls, self, other);
    default:
      return out != nullptr ? RUN(Divs, self, other, *out) : RUN(InplaceDivs, self, other);
  }
}

DTypes TypesOf(Op op, Kind least = Kind::kBool) {
  DTypes dtypes = kArithmeticTypes;
  std::erase_if(dtypes, [&](aclDataType dtype) {
    return KindOf(dtype) < least || (op == Op::kSub && dtype == ACL_BOOL) ||
           (op >= Op::kMaximum && KindOf(dtype) == Kind::kComplex);
  });
  return dtypes;
}

// One random call.
class Trial {
 public:
  Trial(Op op, bool takes_scalar, uint64_t seed) : op_(op), takes_scalar_(takes_scalar), random_(seed) {
    const Dims shape = RandomShape(random_);
    const aclDataType self_dtype = random_.Pick(random_.OneIn(2) ? kCubeTypes : TypesOf(op));
    const aclDataType other_dtype = random_.OneIn(2) ? self_dtype : random_.Pick(TypesOf(op));
    Dims self_shape = shape;
    Dims other_shape = takes_scalar ? Dims{} : RandomSourceShape(random_, shape);
    if (!takes_scalar && random_.OneIn(4)) std::swap(self_shape, other_shape);
    self_ = Tensor::WithRandomLayout(random_, self_dtype, self_shape);
    other_ = Tensor::WithRandomLayout(random_, other_dtype, other_shape);
    if (!takes_scalar && random_.OneIn(8)) other_ = self_.RandomAlias(random_, self_dtype, other_shape);
    dtype_ = ResultType();
    for (const Tensor* input : {&self_, &other_}) {
      input->Fill([&] {
        return KindOf(dtype_) == Kind::kComplex ? random_.Ordinary(input->dtype) : random_.Any(input->dtype);
      });
    }
    const aclDataType out_dtype = random_.OneIn(4) ? random_.Pick(TypesOf(op, KindOf(dtype_))) : dtype_;
    in_place_ = self_shape == shape && KindOf(self_dtype) >= KindOf(dtype_) && random_.OneIn(4);
    out_ = in_place_          ? self_
           : random_.OneIn(4) ? (random_.OneIn(2) ? self_ : other_).RandomAlias(random_, out_dtype, shape)
                              : Tensor::WithRandomLayout(random_, out_dtype, shape);
  }

  void Check() {
    SCOPED_TRACE(testing::Message() << self_ << " and " << other_);
    const aclDataType alpha_dtype = KindOf(dtype_) >= Kind::kFloat
                                        ? random_.Pick<aclDataType>({dtype_, ACL_DOUBLE, ACL_INT8})
                                        : ACL_INT64;
    const Value alpha = random_.OneIn(2) ? 1 : random_.Ordinary(alpha_dtype);
    const Values a = self_.BroadcastTo(out_.shape).Read();
    const Values b = other_.BroadcastTo(out_.shape).Read();
    const WriteCheck writes(out_, {self_, other_});
    const Tensor* out = in_place_ ? nullptr : &out_;
    ASSERT_OK(takes_scalar_ ? RunOnScalar(op_, self_, Scalar(other_.Read()[0], other_.dtype),
                                          Scalar(alpha, alpha_dtype), out)
                            : RunOnTensors(op_, self_, other_, Scalar(alpha, alpha_dtype), out));
    ASSERT_TRUE(writes.OnlyOutputChanged());
    const aclDataType b_dtype = other_.shape.empty() ? Widened(dtype_) : dtype_;
    const Value scale = Converted(alpha, KindOf(alpha_dtype), Widened(dtype_));
    ASSERT_TRUE(EachElement(out_, [&](size_t index, Value got) {
      return IsRight(op_, Converted(a[index], KindOf(self_.dtype), dtype_),
                     Converted(b[index], KindOf(other_.dtype), b_dtype), scale, dtype_, out_.dtype, got);
    }));
  }

 private:
  aclDataType ResultType() const {
    aclDataType dtype = LookUp(takes_scalar_ ? kWithScalar : kWithTensor, self_.dtype, other_.dtype);
    if (!takes_scalar_ && self_.shape.empty() != other_.shape.empty()) {
      dtype = self_.shape.empty() ? LookUp(kWithRank0, other_.dtype, self_.dtype)
                                  : LookUp(kWithRank0, self_.dtype, other_.dtype);
    }
    return op_ == Op::kDiv && KindOf(dtype) < Kind::kFloat ? ACL_FLOAT : dtype;
  }

  Op op_;
  bool takes_scalar_;
  Random random_;
  Tensor self_{};
  Tensor other_{};
  Tensor out_{};
  aclDataType dtype_;
  bool in_place_;
};

void CheckTrials(Op op, bool takes_scalar) {
  for (uint64_t seed = 0; seed < (takes_scalar ? 200 : 400) && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Trial(op, takes_scalar, seed * 16 + static_cast<uint64_t>(op)).Check();
  }
}

TEST(BinaryProperty, Add) { CheckTrials(Op::kAdd, false); }
TEST(BinaryProperty, Adds) { CheckTrials(Op::kAdd, true); }
TEST(BinaryProperty, Sub) { CheckTrials(Op::kSub, false); }
TEST(BinaryProperty, Subs) { CheckTrials(Op::kSub, true); }
TEST(BinaryProperty, Mul) { CheckTrials(Op::kMul, false); }
TEST(BinaryProperty, Muls) { CheckTrials(Op::kMul, true); }
TEST(BinaryProperty, Div) { CheckTrials(Op::kDiv, false); }
TEST(BinaryProperty, Divs) { CheckTrials(Op::kDiv, true); }
TEST(BinaryProperty, Maximum) { CheckTrials(Op::kMaximum, false); }
TEST(BinaryProperty, Minimum) { CheckTrials(Op::kMinimum, false); }

TEST(Binary, EveryPairOfDTypesPromotesAsInPyTorch) {
  Random random(1);
  const Tensor out = Tensor::Dense(ACL_COMPLEX128, {40});
  for (const aclDataType first : kArithmeticTypes) {
    for (const aclDataType second : kArithmeticTypes) {
      const Tensor a = Tensor::Dense(first, {40}).Fill([&] { return random.Ordinary(first); });
      const Tensor b = Tensor::Dense(second, {40}).Fill([&] { return random.Ordinary(second); });
      const aclDataType dtype = LookUp(kWithTensor, first, second);
      const Values x = a.Read();
      const Values y = b.Read();
      ASSERT_OK(RUN(Mul, a, b, out));
      EXPECT_TRUE(EachElement(out,
                              [&](size_t index, Value got) {
                                return IsRight(Op::kMul, Converted(x[index], KindOf(first), dtype),
                                               Converted(y[index], KindOf(second), dtype), 1, dtype,
                                               out.dtype, got);
                              }))
          << first << " with " << second;
    }
  }
}

TEST(Binary, IntegersNeverPassThroughFloats) {
  const Tensor x = Tensor::Dense(ACL_INT64, {1}, {0x1p53L + 1});
  ASSERT_OK(RUN(InplaceAdds, x, Scalar(0x1p53L + 1, ACL_INT64), Scalar(2, ACL_INT32)));
  EXPECT_TRUE(Holds(x, {3 * (0x1p53L + 1)}));
}

TEST(Binary, AScalarBesideAHalfTensorKeepsItsRange) {
  const Tensor x = Tensor::Dense(ACL_FLOAT16, {1}, {0x1p-10});
  ASSERT_OK(RUN(InplaceMuls, x, Scalar(0x1p20)));
  EXPECT_TRUE(Holds(x, {1024}));
}

TEST(Binary, DivisionByZeroFollowsIeee) {
  const Tensor out = Tensor::Dense(ACL_FLOAT, {3});
  ASSERT_OK(RUN(Div, Tensor::Dense(ACL_INT32, {3}, {1, -1, 0}), Tensor::Dense(ACL_INT32, {3}), out));
  EXPECT_TRUE(Holds(out, {INFINITY, -INFINITY, NAN}));
}

TEST(Binary, AnyByteButZeroIsTrue) {
  Tensor flags = Tensor::Dense(ACL_UINT8, {3}, {2, 0, 255});
  flags.dtype = ACL_BOOL;
  const Tensor out = Tensor::Dense(ACL_INT32, {3});
  ASSERT_OK(RUN(Mul, flags, Tensor::Dense(ACL_BOOL, {3}, {1, 1, 1}), out));
  EXPECT_TRUE(Holds(out, {1, 0, 1}));
}

TEST(Binary, AnOutputThatOverlapsItselfReadsTheOldValues) {
  const Tensor storage = Tensor::Dense(ACL_FLOAT, {999}).Fill([] { return 1; });
  ASSERT_OK(RUN(InplaceAdds, storage.Viewed({500, 500}, {1, 1}), Scalar(1), Scalar(1)));
  EXPECT_TRUE(Holds(storage, Values(999, 2)));
}

TEST(Binary, RefusesBadArguments) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {2, 3}, {1, 2, 3, 4, 5, 6});
  const Tensor integers = Tensor::Dense(ACL_INT32, {2, 3});
  const Tensor flags = Tensor::Dense(ACL_BOOL, {2, 3});
  const Scalar one(1);
  EXPECT_REFUSED(RUN(Add, x, Tensor::Dense(ACL_FLOAT, {2}), one, x),
                 "self [2, 3] and other [2] do not broadcast");
  EXPECT_REFUSED(RUN(Mul, x, x, x.Viewed({1, 2, 3}, {6, 3, 1})),
                 "out has shape [1, 2, 3], but the operands broadcast to shape [2, 3]");
  EXPECT_REFUSED(RUN(InplaceMul, x.Viewed({3}, {1}), x), "self has shape [3]");
  EXPECT_REFUSED(RUN(Muls, x, one, x.Viewed({6}, {1})), "out has shape [6]");
  EXPECT_REFUSED(RUN(Mul, x, x, integers),
                 "out has dtype int32, which cannot hold the result, of dtype float32");
  EXPECT_REFUSED(RUN(InplaceDiv, integers, integers), "self has dtype int32");
  EXPECT_REFUSED(RUN(InplaceMuls, integers, one), "self has dtype int32");
  EXPECT_REFUSED(RUN(Mul, integers, integers, flags), "out has dtype bool");
  EXPECT_REFUSED(RUN(Add, integers, integers, one, integers), "alpha has dtype float32");
  EXPECT_REFUSED(RUN(Add, x, x, Scalar(1, ACL_COMPLEX64), x), "alpha has dtype complex64");
  EXPECT_REFUSED(RUN(Sub, x, flags, one, x), "other has dtype bool");
  EXPECT_REFUSED(RUN(Maximum, Tensor::Dense(ACL_COMPLEX64, {1}), x, x), "self has dtype complex64");
  EXPECT_REFUSED(RUN(Mul, x, Tensor::Dense(ACL_UINT32, {1}), x),
                 "other has dtype uint32, but must have one of float32,");
  EXPECT_REFUSED(RUN(Mul, x, x, x.Viewed({2, 3}, {0, 1})), "out [2, 3] has stride 0 on axis 0");
  EXPECT_TRUE(Holds(x, {1, 2, 3, 4, 5, 6}));
}

}  // namespace
}  // namespace test
