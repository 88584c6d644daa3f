// Element-wise operators of two operands, with broadcasting and PyTorch's type promotion. The operands are
// converted to the promoted dtype, and so is the result before it is converted to the output's.
#include <algorithm>

#include "compute/elementwise.h"
#include "ops/operator.h"
#include "ops/rules.h"

namespace foothill {
namespace {

// How an operator uses its functor.
class Binary {
 public:
  explicit Binary(std::string_view functor) : loops_(compute::FindLoops(functor)) {}

  Binary& WithAlpha(const ScalarArgument& alpha, bool negated = false) {
    alpha_ = &alpha;
    negates_alpha_ = negated;
    return *this;
  }

  void Plan(Planner& planner, const Tensor& self, const Tensor& other, const Tensor& out) const {
    if (self.shape() != out.shape() || other.shape() != out.shape()) {
      CheckShape(out, BroadcastShape(self, other), "the operands broadcast to");
    }
    const DType dtype = ComputedType(ResultType(self, other), out);
    const bool is_wide = other.rank() == 0 && other.dtype != dtype;
    const compute::Loop* loop = &(is_wide ? loops_.wide_second : loops_.uniform)[dtype];
    planner.AddElementwiseStep(out, {&self, &other},
                               [loop, parameters = ParametersFor(dtype)](std::span<const View> views) {
                                 compute::Map(*loop, views[0], views.subspan(1), parameters);
                               });
  }

  void Plan(Planner& planner, const Tensor& self, const Scalar& other, const Tensor& out) const {
    CheckShape(out, self.shape(), "self has");
    const DType dtype = ComputedType(ResultType(self, other), out);
    const compute::Loop* loop = &loops_.wide_second[dtype];
    const Scalar value = other.To(WidenedDType(dtype));
    planner.AddElementwiseStep(
        out, {&self}, [loop, value, parameters = ParametersFor(dtype)](std::span<const View> views) {
          const View inputs[] = {views[1], compute::RepeatedView(value, views[0].layout.shape)};
          compute::Map(*loop, views[0], inputs, parameters);
        });
  }

 private:
  // A functor that has no loop for integers, such as true division, takes them as float32.
  DType ComputedType(DType promoted, const Tensor& out) const {
    const DType dtype = loops_.uniform[promoted].blocks != nullptr ? promoted : DType::kFloat32;
    CheckHolds(out, dtype);
    CheckWritable(out);
    return dtype;
  }

  compute::Parameters ParametersFor(DType dtype) const {
    if (alpha_ == nullptr) return {};
    if (KindOf(alpha_->dtype()) > std::max(KindOf(dtype), NumberKind::kInteger)) {
      Refuse("alpha has dtype {}, which cannot scale operands of dtype {}", alpha_->dtype(), dtype);
    }
    const Scalar alpha = alpha_->To(WidenedDType(dtype));
    return {negates_alpha_ ? Negated(alpha).To(alpha.dtype()) : alpha};
  }

  static Scalar Negated(const Scalar& value) {
    if (KindOf(value.dtype()) <= NumberKind::kInteger) {
      return Scalar::Of(static_cast<int64_t>(0 - value.As<uint64_t>()));
    }
    const auto wide = value.As<Complex<double>>();
    return Scalar::Of(Complex<double>{-wide.real, -wide.imag});
  }

  const compute::LoopFamily& loops_;
  const ScalarArgument* alpha_ = nullptr;
  bool negates_alpha_ = false;
};

Binary Sum(const ScalarArgument& alpha) { return Binary("scaled_sum").WithAlpha(alpha); }
Binary Difference(const ScalarArgument& alpha) {
  return Binary("scaled_sum").WithAlpha(alpha, /*negated=*/true);
}

constexpr DTypeSet kSubtractedTypes = kArithmeticTypes - DTypeSet{DType::kBool};

}  // namespace

// Defines Name and InplaceName, whose `other` is an Input or a Number. Further parameters follow `other`.
#define FOOTHILL_BINARY(Name, header_name, types, formula, binary, Other, ...)                       \
  FOOTHILL_OPERATOR(Name, (.header = (header_name), .dtypes = (types), .summary = "out = " formula), \
                    (Input, self), (Other, other), __VA_ARGS__ __VA_OPT__(, )(Output, out)) {        \
    (binary).Plan(planner, self, other, out);                                                        \
  }                                                                                                  \
  FOOTHILL_OPERATOR(Inplace##Name,                                                                   \
                    (.header = (header_name), .dtypes = (types), .summary = "self = " formula),      \
                    (InPlace, self), (Other, other)__VA_OPT__(, ) __VA_ARGS__) {                     \
    (binary).Plan(planner, self, other, self);                                                       \
  }

FOOTHILL_BINARY(Add, "add", kArithmeticTypes, "self + alpha * other", Sum(alpha), Input, (Number, alpha))
FOOTHILL_BINARY(Adds, "add", kArithmeticTypes, "self + alpha * other", Sum(alpha), Number, (Number, alpha))
FOOTHILL_BINARY(Sub, "sub", kSubtractedTypes, "self - alpha * other", Difference(alpha), Input,
                (Number, alpha))
FOOTHILL_BINARY(Subs, "sub", kSubtractedTypes, "self - alpha * other", Difference(alpha), Number,
                (Number, alpha))
FOOTHILL_BINARY(Mul, "mul", kArithmeticTypes, "self * other", Binary("product"), Input)
FOOTHILL_BINARY(Muls, "mul", kArithmeticTypes, "self * other", Binary("product"), Number)
FOOTHILL_BINARY(Div, "div", kArithmeticTypes, "self / other, by IEEE rules", Binary("quotient"), Input)
FOOTHILL_BINARY(Divs, "div", kArithmeticTypes, "self / other, by IEEE rules", Binary("quotient"), Number)

FOOTHILL_OPERATOR(Maximum,
                  (.header = "maximum", .dtypes = kRealTypes,
                   .summary = "out = the larger of self and other, or NaN if either is"),
                  (Input, self), (Input, other), (Output, out)) {
  Binary("larger").Plan(planner, self, other, out);
}

FOOTHILL_OPERATOR(Minimum,
                  (.header = "minimum", .dtypes = kRealTypes,
                   .summary = "out = the smaller of self and other, or NaN if either is"),
                  (Input, self), (Input, other), (Output, out)) {
  Binary("smaller").Plan(planner, self, other, out);
}

}  // namespace foothill
