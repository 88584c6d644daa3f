// Every element-wise loop, under the name of its operator and for the instruction set in the settings. A
// comment gives the inputs, and after a semicolon the parameters, where those are not just the operator's
// tensors. docs/operators/elementwise.md has the error bounds.
#pragma once

#include "compute/core/loop.h"

namespace foothill::compute::loops {

using Loops = const LoopFamily&();

// arithmetic_simd.cc
Loops Add;  // a, b; alpha. It subtracts too, with alpha negated
Loops Mul, Div, Maximum, Minimum;
Loops BitwiseAnd, BitwiseOr, BitwiseXor, BitwiseNot;
Loops ShiftLeft, ShiftRight;  // a, bits from 0 to 32
Loops LeakyRelu;              // x, slope. The kernel instruction; the operator is Prelu with one slope
Loops Abs, Neg, Sign, Cube, Sqrt, Rsqrt, Reciprocal, Round, Ceil, Floor, Trunc, Frac;
Loops ClampToFloat16;

// choice_simd.cc
Loops Eq, Ne, Lt, Le;  // Gt and Ge swap their operands
Loops Signbit, IsFinite, LogicalAnd, LogicalOr, LogicalXor;
Loops IsClose;      // a, b; rtol, atol, equal_nan
Loops Clamp;        // x; min, max
Loops ClampTensor;  // x, min, max
Loops Threshold;    // x; threshold, value
Loops SWhere;       // condition, a, b

// math_simd.cc
Loops Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Erf;
Loops Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh;
Loops Sigmoid, Silu, Gelu, GeluTanh, Mish, Hardsigmoid, Hardswish, Prelu, LogAddExp, XLogY, Lerp;
Loops Elu;                     // x; alpha, scale, input_scale
Loops Softplus;                // x; beta, threshold
Loops Hardshrink, Softshrink;  // x; lambd
Loops NanToNum;                // x; nan, posinf, neginf
Loops Addcmul, Addcdiv;        // self, tensor1, tensor2; value

// gating_simd.cc
Loops Glu, SwiGlu;              // gate, value
Loops GeGlu, GeGluTanh;         // gate, value. The second output is the GELU of the gate
Loops RotaryPositionEmbedding;  // a, b, the cosine of each, the sine of each. The outputs are a pair too

// random/philox_simd.cc
Loops Uniform;        // a number in [0, 1); from, to - from, the highest result
Loops Normal;         // a float32 of FillUnitInterval; mean, std
Loops DropoutDoMask;  // x, 1 to keep it or 0; scale

// library_loops.cc
Loops Erfc, Erfinv, Sinc, Atan2, Pow, TruncDivide, FloorDivide, Fmod, Remainder;
Loops RoundDecimals;    // x, 10^|decimals| with the sign of decimals
Loops IsCloseIntegers;  // a, b; rtol and atol as doubles

// exact_math_simd.cc. Ascend C's instructions promise 1 ULP, which the operators' loops keep only in half
// types.
Loops ExactExp, ExactLog, ExactSin, ExactCos, ExactAtan, ExactTanh, ExactErf, ExactSigmoid, ExactGeluTanh;

}  // namespace foothill::compute::loops
