// The tail of the normal distribution from tables, for AVX-512. There one shuffle finds each lane's
// coefficient, which is quicker than the exponential.
#pragma once

#include "compute/simd/arithmetic.h"

#define FOOTHILL_HAS_TAIL_TABLE (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)

#if FOOTHILL_HAS_TAIL_TABLE

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

inline constexpr float kTailSpacing = 0.1875F;
inline constexpr float kTailTableEnd = 30 * kTailSpacing;

// Column i is a polynomial in the distance from i * kTailSpacing, highest power first. It is a least-squares
// fit of the relative error at Chebyshev points. The last is 0.
alignas(64) inline constexpr float kTailCoefficients[6][32] = {
    {-0.00991384F,    -0.00909261F,    -0.006720678F,   -0.0033915322F,
     0.00015951245F,  0.003219924F,    0.005279104F,    0.0061272094F,
     0.005854564F,    0.0047690514F,   0.0032727509F,   0.0017435135F,
     0.00045458425F,  -0.00045543775F, -0.0009691825F,  -0.0011515967F,
     -0.0011050601F,  -0.0009327715F,  -0.0007167854F,  -0.0005103209F,
     -0.00034010035F, -0.00021357821F, -0.00012696102F, -7.167629e-05F,
     -3.8525064e-05F, -1.9751602e-05F, -9.67406e-06F,   -4.532037e-06F,
     -2.0327927e-06F, -8.7371984e-07F, -3.6011298e-07F, 0},
    {-8.436291e-06F, -0.0090599F,    -0.016578875F,  -0.021378715F,
     -0.022898125F,  -0.0212691F,    -0.0172081F,    -0.011774017F,
     -0.0060797804F, -0.0010448706F, 0.0027525665F,  0.005107379F,
     0.0061241267F,  0.0061016674F,  0.0054106917F,  0.004397017F,
     0.003325333F,   0.0023618971F,  0.0015849634F,  0.0010090094F,
     0.0006111972F,  0.00035305964F, 0.00019482539F, 0.00010284132F,
     5.1986885e-05F, 2.518939e-05F,  1.1707581e-05F, 5.222983e-06F,
     2.2377296e-06F, 9.211635e-07F,  3.6448674e-07F, 0},
    {0.066490844F,    0.063034855F,    0.053260315F,    0.038801454F,
     0.021957766F,    0.005188221F,    -0.009380002F,   -0.020305786F,
     -0.026982732F,   -0.029581297F,   -0.028839925F,   -0.025789177F,
     -0.021490283F,   -0.016844096F,   -0.012492203F,   -0.008801937F,
     -0.0059091547F,  -0.0037880484F,  -0.0023225439F,  -0.0013637386F,
     -0.0007676536F,  -0.0004146018F,  -0.00021499579F, -0.00010710594F,
     -5.128554e-05F,  -2.3613267e-05F, -1.0458122e-05F, -4.456808e-06F,
     -1.8280397e-06F, -7.218443e-07F,  -2.7446708e-07F, 0},
    {-1.0952069e-08F, 0.03674908F,    0.06972271F,    0.0957845F,
     0.11292641F,     0.12050329F,    0.11918056F,    0.11063927F,
     0.097138226F,    0.081051946F,   0.0644872F,     0.049040005F,
     0.03570715F,     0.024926724F,   0.0167005F,     0.010747417F,
     0.006647768F,    0.00395439F,    0.00226313F,    0.0012466041F,
     0.0006611113F,   0.00033764867F, 0.00016611206F, 7.8735495e-05F,
     3.5962486e-05F,  1.5830903e-05F, 6.717344e-06F,  2.7477552e-06F,
     1.0836616e-06F,  4.1208452e-07F, 1.5111011e-07F, 0},
    {-0.3989423F,     -0.3919909F,     -0.37185508F,    -0.3405676F,
     -0.30113742F,    -0.2570739F,     -0.21187665F,    -0.16859318F,
     -0.1295176F,     -0.0960615F,     -0.06878628F,    -0.047553893F,
     -0.031739652F,   -0.020452674F,   -0.012724182F,   -0.007642606F,
     -0.0044318484F,  -0.0024811907F,  -0.0013411188F,  -0.00069985195F,
     -0.00035259564F, -0.00017150608F, -8.054042e-05F,  -3.6515743e-05F,
     -1.5983731e-05F, -6.7547303e-06F, -2.7559395e-06F, -1.0855832e-06F,
     -4.128463e-07F,  -1.5158125e-07F, -5.3732165e-08F, 0},
    {0.5F,           0.42563432F,    0.35383025F,    0.2868877F,
     0.22662735F,    0.1742507F,     0.13029452F,    0.09467574F,
     0.0668072F,     0.045753624F,   0.03039636F,    0.01958008F,
     0.012224473F,   0.007394607F,   0.0043324484F,  0.0024579011F,
     0.001349898F,   0.0007175423F,  0.00036907845F, 0.00018366995F,
     8.841729e-05F,  4.1167466e-05F, 1.8536739e-05F, 8.070945e-06F,
     3.3976735e-06F, 1.3828137e-06F, 5.440424e-07F,  2.068971e-07F,
     7.604963e-08F,  2.7016688e-08F, 9.2754044e-09F, 0},
};

// As NormalTail up to kTailTableEnd. Beyond that it is within 1e-8.
HWY_INLINE hn::Vec512<float> TabledNormalTail(hn::Vec512<float> magnitude) {
  const auto limited = hn::Min(magnitude, Constant(magnitude, 31 * kTailSpacing));
  // Adding this leaves the nearest whole number in the low bits.
  const auto shifter = Constant(magnitude, 0x1p23);
  const auto column = hn::MulAdd(limited, Constant(magnitude, 1 / kTailSpacing), shifter);
  const auto distance = hn::MulAdd(hn::Sub(column, shifter), Constant(magnitude, -kTailSpacing), limited);
  const auto coefficient = [&](const float* row) HWY_ATTR {
    return hn::Vec512<float>{_mm512_permutex2var_ps(_mm512_load_ps(row), _mm512_castps_si512(column.raw),
                                                    _mm512_load_ps(row + 16))};
  };
  auto sum = coefficient(kTailCoefficients[0]);
#pragma GCC unroll 5
  for (int row = 1; row < 6; ++row) sum = hn::MulAdd(sum, distance, coefficient(kTailCoefficients[row]));
  return sum;
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

#endif
