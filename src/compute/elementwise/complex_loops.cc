#include "compute/elementwise/complex_loops.h"

#include <cmath>
#include <complex>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace foothill::compute {
namespace {

using Complex128 = std::complex<double>;

// What a tensor holds for a value of the C++ library.
template <class T>
using ElementFor = std::conditional_t<std::is_same_v<T, Complex128>, Complex<double>, T>;

template <class T>
T LibraryInput(const Run& run, size_t input, int64_t index) {
  const auto value =
      LoadUnaligned<ElementFor<T>>(run.in[input] + (run.repeats[input] ? 0 : index * sizeof(T)));
  if constexpr (std::is_same_v<T, Complex128>) {
    return {value.real, value.imag};
  } else {
    return value;
  }
}

template <auto kApply, class In, size_t... kInput>
constexpr Loop LoopOfLibraryValues(std::index_sequence<kInput...> /*inputs*/) {
  using Out = decltype(kApply((void(kInput), In())...));
  const auto blocks = [](const Run& run) {
    for (int64_t index = 0; index < run.count; ++index)
      StoreUnaligned(kApply(LibraryInput<In>(run, kInput, index)...), run.out[0] + index * sizeof(Out));
  };
  return {
      blocks, sizeof...(kInput), kDTypeOf<ElementFor<Out>>, {(void(kInput), kDTypeOf<ElementFor<In>>)...}};
}

// The narrower dtype of each pair is converted on its way in and out.
constexpr LoopFamily ForComplexAndReal(const Loop& of_complex, const Loop& of_real = {}) {
  LoopFamily family;
  family.uniform[DType::kComplex64] = family.uniform[DType::kComplex128] = of_complex;
  family.uniform[DType::kFloat32] = family.uniform[DType::kFloat64] = of_real;
  return family;
}

template <auto kApply, size_t kInputs, class In = Complex128>
constexpr Loop kLoopInDouble = LoopOfLibraryValues<kApply, In>(std::make_index_sequence<kInputs>());

template <auto kApply, size_t kInputs>
constexpr LoopFamily kOfComplex = ForComplexAndReal(kLoopInDouble<kApply, kInputs>);

template <auto kApply>
constexpr LoopFamily kOfTwoReals = ForComplexAndReal({}, kLoopInDouble<kApply, 2, double>);

// Both keep their precision near 0.
Complex128 Expm1OfComplex(Complex128 z) {
  if (!(std::abs(z.real()) < 1)) return std::exp(z) - 1.0;
  const double half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          std::exp(z.real()) * std::sin(z.imag())};
}

Complex128 Log1pOfComplex(Complex128 z) {
  if (!(std::abs(z) < 0.5)) return std::log(1.0 + z);
  return {std::log1p(z.real() * (2 + z.real()) + z.imag() * z.imag()) / 2,
          std::atan2(z.imag(), 1 + z.real())};
}

Complex128 PowerOfComplex(Complex128 base, Complex128 exponent) {
  return exponent == 0.0 ? 1 : std::pow(base, exponent);
}
Complex128 ComplexSigmoidGradient(Complex128 grad, Complex128 y) { return grad * std::conj(y * (1.0 - y)); }
Complex128 ComplexTanhGradient(Complex128 grad, Complex128 y) { return grad * std::conj(1.0 - y * y); }
Complex128 JoinParts(double real, double imag) { return {real, imag}; }
// std::polar is undefined for a negative length.
Complex128 FromLengthAndAngle(double length, double angle) {
  return {length * std::cos(angle), length * std::sin(angle)};
}
double AngleOfComplex(Complex128 z) { return std::arg(z); }
double AngleOfReal(double x) { return std::isnan(x) ? x : x < 0 ? M_PI : 0; }

void AreComplexClose(const Run& run) {
  const auto rtol = (*run.parameters)[0].As<double>();
  const auto atol = (*run.parameters)[1].As<double>();
  const bool nan_equals_nan = (*run.parameters)[2].As<double>() != 0;
  for (int64_t index = 0; index < run.count; ++index) {
    const auto a = LibraryInput<Complex128>(run, 0, index);
    const auto b = LibraryInput<Complex128>(run, 1, index);
    const double gap = std::abs(a - b);
    const bool both_nan = std::isunordered(a.real(), a.imag()) && std::isunordered(b.real(), b.imag());
    const bool is_close =
        a == b || (gap < HUGE_VAL && gap <= atol + rtol * std::abs(b)) || (nan_equals_nan && both_nan);
    StoreUnaligned(Bool{is_close}, run.out[0] + index);
  }
}

constexpr LoopFamily kAngleLoops =
    ForComplexAndReal(kLoopInDouble<AngleOfComplex, 1>, kLoopInDouble<AngleOfReal, 1, double>);
constexpr LoopFamily kComplexIsCloseLoops =
    ForComplexAndReal({&AreComplexClose, 2, DType::kBool, {DType::kComplex128, DType::kComplex128}});

}  // namespace

#define FOOTHILL_OF_COMPLEX(Name, formula)                               \
  namespace {                                                            \
  auto Name##Value(Complex128 z) { return formula; }                     \
  }                                                                      \
  const LoopFamily& loops::Name() { return kOfComplex<Name##Value, 1>; } \
  static_assert(true)

FOOTHILL_OF_COMPLEX(ComplexAbs, std::abs(z));
FOOTHILL_OF_COMPLEX(ComplexNeg, -z);
FOOTHILL_OF_COMPLEX(ComplexSign, z == 0.0 ? 0 : z / std::abs(z));
FOOTHILL_OF_COMPLEX(ComplexReciprocal, 1.0 / z);
FOOTHILL_OF_COMPLEX(ComplexRsqrt, 1.0 / std::sqrt(z));
FOOTHILL_OF_COMPLEX(ComplexExp2, std::exp(z* M_LN2));
FOOTHILL_OF_COMPLEX(ComplexLog2, std::log(z) / M_LN2);
FOOTHILL_OF_COMPLEX(ComplexSinc, z == 0.0 ? 1 : std::sin(M_PI * z) / (M_PI * z));
FOOTHILL_OF_COMPLEX(ComplexSigmoid, 1.0 / (1.0 + std::exp(-z)));
FOOTHILL_OF_COMPLEX(ComplexIsFinite, Bool{std::isfinite(z.real()) && std::isfinite(z.imag())});
FOOTHILL_OF_COMPLEX(ComplexExpm1, Expm1OfComplex(z));
FOOTHILL_OF_COMPLEX(ComplexLog1p, Log1pOfComplex(z));
FOOTHILL_OF_COMPLEX(ComplexSqrt, std::sqrt(z));
FOOTHILL_OF_COMPLEX(ComplexExp, std::exp(z));
FOOTHILL_OF_COMPLEX(ComplexLog, std::log(z));
FOOTHILL_OF_COMPLEX(ComplexLog10, std::log10(z));
FOOTHILL_OF_COMPLEX(ComplexSin, std::sin(z));
FOOTHILL_OF_COMPLEX(ComplexCos, std::cos(z));
FOOTHILL_OF_COMPLEX(ComplexTan, std::tan(z));
FOOTHILL_OF_COMPLEX(ComplexAsin, std::asin(z));
FOOTHILL_OF_COMPLEX(ComplexAcos, std::acos(z));
FOOTHILL_OF_COMPLEX(ComplexAtan, std::atan(z));
FOOTHILL_OF_COMPLEX(ComplexSinh, std::sinh(z));
FOOTHILL_OF_COMPLEX(ComplexCosh, std::cosh(z));
FOOTHILL_OF_COMPLEX(ComplexTanh, std::tanh(z));
FOOTHILL_OF_COMPLEX(ComplexAsinh, std::asinh(z));
FOOTHILL_OF_COMPLEX(ComplexAcosh, std::acosh(z));
FOOTHILL_OF_COMPLEX(ComplexAtanh, std::atanh(z));

const LoopFamily& loops::ComplexPow() { return kOfComplex<PowerOfComplex, 2>; }
const LoopFamily& loops::ComplexSigmoidBackward() { return kOfComplex<ComplexSigmoidGradient, 2>; }
const LoopFamily& loops::ComplexTanhBackward() { return kOfComplex<ComplexTanhGradient, 2>; }
const LoopFamily& loops::ComplexIsClose() { return kComplexIsCloseLoops; }
const LoopFamily& loops::Angle() { return kAngleLoops; }
const LoopFamily& loops::FromParts() { return kOfTwoReals<JoinParts>; }
const LoopFamily& loops::Polar() { return kOfTwoReals<FromLengthAndAngle>; }

}  // namespace foothill::compute
