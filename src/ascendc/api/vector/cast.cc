// libascendcl: Cast and its rounding modes. Results saturate, except that an infinity stays one in a float
// type, on a chip that has it.
#include <algorithm>
#include <cmath>

#include "ascendc/api/vector/instruction.h"

namespace foothill::abi {

using namespace ascendc;
using AscendC::RoundMode;

namespace {

// Holds every int64 exactly.
using Exact = long double;

template <class Real>
Real RoundToWhole(Real value, RoundMode mode) {
  switch (mode) {
    case RoundMode::CAST_FLOOR:
      return std::floor(value);
    case RoundMode::CAST_CEIL:
      return std::ceil(value);
    case RoundMode::CAST_ROUND:
      return std::round(value);
    case RoundMode::CAST_TRUNC:
      return std::trunc(value);
    case RoundMode::CAST_ODD: {
      const Real whole = std::trunc(value);
      return whole == value || std::fmod(whole, 2) != 0 ? whole : whole + std::copysign(Real(1), value);
    }
    default:
      return std::rint(value);
  }
}

struct FloatFormat {
  int mantissa_bits;
  int min_exponent;
  Exact largest;
};

Exact RoundToFormat(Exact value, Type type, RoundMode mode) {
  if (!std::isfinite(value) || value == 0) return value;
  const FloatFormat format = type == Type::kHalf       ? FloatFormat{10, -14, 65504}
                             : type == Type::kBFloat16 ? FloatFormat{7, -126, HUGE_VALL}
                                                       : FloatFormat{23, -126, HUGE_VALL};
  const int unit = std::max(std::ilogb(value), format.min_exponent) - format.mantissa_bits;
  return std::clamp(std::ldexp(RoundToWhole(std::ldexp(value, -unit), mode), unit), -format.largest,
                    format.largest);
}

bool IsFloat(Type type) {
  return type != Type::kInt4 && KindOf(static_cast<DType>(type)) == NumberKind::kFloat;
}

Exact ReadInteger(const uint8_t* in, Type type, int64_t index) {
  if (type == Type::kInt4) return static_cast<int8_t>(in[index / 2] << (index % 2 == 0 ? 4 : 0)) >> 4;
  Exact value = 0;
  ForEachElementType([&]<class T>(DType dtype) {
    if constexpr (std::is_integral_v<T>) {
      if (dtype == static_cast<DType>(type)) value = LoadUnaligned<T>(in + index * sizeof(T));
    }
  });
  return value;
}

// Saturates. Nibbles are written in order.
void WriteInteger(uint8_t* out, Type type, int64_t index, Exact value) {
  if (type == Type::kInt4) {
    const int nibble = std::clamp<int>(SaturatingTruncate<int8_t>(value), -8, 7) & 0xF;
    out[index / 2] = static_cast<uint8_t>(index % 2 == 0 ? nibble : out[index / 2] | nibble << 4);
  }
  ForEachElementType([&]<class T>(DType dtype) {
    if constexpr (std::is_integral_v<T>) {
      if (dtype == static_cast<DType>(type))
        StoreUnaligned(SaturatingTruncate<T>(value), out + index * sizeof(T));
    }
  });
}

class Conversion {
 public:
  // Only int32 is scaled.
  Conversion(Type to, Type from, RoundMode mode, float scale = 1)
      : to_(to), from_(from), mode_(mode), scale_(scale) {}

  void Run(uint8_t* out, const uint8_t* in, int64_t count) const {
    if (to_ == Type::kFloat && IsFloat(from_) && from_ != Type::kFloat)
      return ConvertRun(DType::kFloat32, out, DTypeOf(from_), in, count);  // exact in every mode
    for (int64_t at = 0; at < count; at += kMaxLanes)
      (*this)(out + at * BitsOf(to_) / 8, in + at * BitsOf(from_) / 8,
              std::min<int64_t>(kMaxLanes, count - at));
  }

  // At most kMaxLanes values.
  void operator()(uint8_t* out, const uint8_t* in, int64_t count) const {
    Floats floats;
    const bool fits_float = from_ != Type::kInt4 && (IsFloat(from_) || BitsOf(from_) <= 16);
    if (fits_float) ConvertRun(DType::kFloat32, floats.data(), static_cast<DType>(from_), in, count);
    if (fits_float && to_ != Type::kInt4 && RoundFloats(floats, count)) {
      return ConvertRun(static_cast<DType>(to_), out, DType::kFloat32, floats.data(), count);
    }
    for (int64_t index = 0; index < count; ++index) {
      const Exact value = fits_float ? floats[index] : ReadInteger(in, from_, index) * scale_;
      if (IsFloat(to_)) {
        floats[index] = static_cast<float>(RoundToFormat(value, to_, mode_));
      } else {
        WriteInteger(out, to_, index, RoundToWhole(value, mode_));
      }
    }
    if (IsFloat(to_)) ConvertRun(static_cast<DType>(to_), out, DType::kFloat32, floats.data(), count);
  }

 private:
  using Floats = std::array<float, kMaxLanes>;

  // The common cases: true if the ordinary conversion from float now gives the result.
  bool RoundFloats(Floats& floats, int64_t count) const {
    const bool is_nearest_even = mode_ == RoundMode::CAST_NONE || mode_ == RoundMode::CAST_RINT;
    auto* bytes = reinterpret_cast<uint8_t*>(floats.data());
    // Between equal float types the mode rounds to a whole number.
    if (!IsFloat(to_) || (to_ == from_ && mode_ != RoundMode::CAST_NONE)) {
      if (is_nearest_even) {
        LaneFunction(Function::kRound, DType::kFloat32)(bytes, {bytes}, {}, count);
      } else {
        for (int64_t index = 0; index < count; ++index) floats[index] = RoundToWhole(floats[index], mode_);
      }
      return true;
    }
    if (to_ == Type::kHalf && is_nearest_even) {
      static const LaneFunction clamp(compute::loops::ClampToFloat16().uniform[DType::kFloat32]);
      clamp(bytes, {bytes}, {}, count);
    }
    return to_ == Type::kFloat || is_nearest_even;
  }

  Type to_;
  Type from_;
  RoundMode mode_;
  float scale_;
};

}  // namespace

void Cast(const Lanes& lanes, const Operand& dst, const Operand& src, RoundMode mode) {
  CastAs("Cast", lanes, dst, src, mode);
}

void CastAs(const char* name, const Lanes& lanes, const Operand& dst, const Operand& src, RoundMode mode) {
  Instruction instruction(name, lanes, std::max(BitsOf(dst.type), BitsOf(src.type)));
  instruction.SaturateResults();
  if (mode > RoundMode::CAST_ODD) instruction.core().Fault("the mode is {}, which is no RoundMode", mode);
  static constexpr std::string_view kModes[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                                "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};
  instruction.core().Publish(&BlockObserver::OnInstruction, TypedInstruction{name, DTypeOf(dst), DTypeOf(src),
                                                                             kModes[static_cast<int>(mode)]});
  const bool is_scaled = dst.type == Type::kHalf && src.type == Type::kInt32;
  const Conversion convert(dst.type, src.type, mode, is_scaled ? instruction.core().state.deq_scale : 1);
  instruction.Map(dst, src, nullptr,
                  [&](uint8_t* out, const Sources& in, const Repeats& /*repeats*/, int64_t count) {
                    convert.Run(out, in[0], count);
                  });
}

void CastScalar(void* dst, Type dst_type, const void* src, Type src_type, RoundMode mode) {
  Conversion(dst_type, src_type, mode)(static_cast<uint8_t*>(dst), static_cast<const uint8_t*>(src), 1);
}

}  // namespace foothill::abi

void foothill::ascendc::CastRun(abi::Type to, uint8_t* out, abi::Type from, const uint8_t* in, int64_t count,
                                AscendC::RoundMode mode) {
  abi::Conversion(to, from, mode).Run(out, in, count);
}
