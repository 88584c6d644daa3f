// Turns a functor into a Loop.
//
// A functor has a static Apply, which takes one value per input and then kParameters more. For float types
// the values are Highway vectors of the widened type. For all others they are single elements, and the
// compiler vectorises over a block. A functor of float types may have kOutputs, and then returns Results.
#pragma once

#include <cstring>
#include <tuple>
#include <utility>

#include "compute/core/loop.h"
#include "compute/simd/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

// The position of a loop in its operands.
template <class Out, class... In>
class Cursor {
 public:
  HWY_INLINE explicit Cursor(const Run& run)
      : out_(run.out[0]),
        end_(run.out[0] + run.count * sizeof(Out)),
        far_operands_(run.far_operands),
        has_near_output_(!run.bypass_cache && (run.far_operands & kFarOutput) == 0) {
    constexpr int64_t kSizes[] = {sizeof(In)...};
    for (size_t input = 0; input < sizeof...(In); ++input) {
      in_[input] = run.in[input];
      step_[input] = run.repeats[input] ? 0 : kLoopBlock * kSizes[input];
    }
  }

  HWY_INLINE std::byte* out() const { return out_; }
  HWY_INLINE const std::byte* operator[](size_t input) const { return in_[input]; }
  HWY_INLINE bool HasBlock() const { return out_ != end_; }

  HWY_INLINE void NextBlock() {
    if (HWY_UNLIKELY(far_operands_ != 0)) Fetch(std::index_sequence_for<In...>());
    if (sizeof(Out) >= 4 && has_near_output_)
      FetchLinesAhead<kLoopBlock * sizeof(Out)>(out_, kStoreLookahead);
    out_ += kLoopBlock * sizeof(Out);
    for (size_t input = 0; input < sizeof...(In); ++input) in_[input] += step_[input];
  }

 private:
  // Stores wait in turn for lines from the second-level cache, where fetches overlap. Loops with
  // narrower results are bound by their arithmetic.
  static constexpr int64_t kStoreLookahead = 8 * kCacheLine;

  template <size_t... kInput>
  HWY_INLINE void Fetch(std::index_sequence<kInput...> /*inputs*/) const {
    if ((far_operands_ & kFarOutput) != 0) FetchPagesAhead<kLoopBlock * sizeof(Out)>(out_);
    (((far_operands_ & FarInput(kInput)) != 0 ? FetchPagesAhead<kLoopBlock * sizeof(In)>(in_[kInput])
                                              : void()),
     ...);
  }

  std::byte* out_;
  std::byte* end_;
  const std::byte* in_[sizeof...(In)];
  int64_t step_[sizeof...(In)];
  uint8_t far_operands_;
  bool has_near_output_;
};

template <bool kBypassCache, size_t kBytes>
HWY_INLINE void CopyBlock(std::byte* to, const void* from) {
  const hn::CappedTag<uint8_t, kLoopBlock*(kBytes > kLoopBlock ? 2 : 1)> d;
  if constexpr (hn::MaxLanes(d) == 1) {
    std::memmove(to, from, kBytes);
  } else {
    for (size_t at = 0; at < kBytes; at += hn::MaxLanes(d)) {
      StoreVector<kBypassCache>(hn::LoadU(d, static_cast<const uint8_t*>(from) + at), d, to + at);
    }
  }
}

// A block of elements as an array of their widened type.
template <class T>
struct Block {
  Block() = default;

  HWY_INLINE explicit Block(const std::byte* from) {
    if constexpr (HalfType<T>) {
      const hn::ScalableTag<float> d;
      for (int64_t at = 0; at < kLoopBlock; at += kLanes<float>) {
        hn::StoreU(LoadWidened<T>(d, from + at * sizeof(T)), d, values + at);
      }
    } else {
      CopyBlock<false, sizeof(values)>(reinterpret_cast<std::byte*>(values), from);
    }
  }

  template <bool kBypassCache>
  HWY_INLINE void Store(std::byte* to) const {
    if constexpr (HalfType<T>) {
      const hn::ScalableTag<float> d;
      for (int64_t at = 0; at < kLoopBlock; at += kLanes<float>) {
        StoreNarrowed<T, kBypassCache>(hn::LoadU(d, values + at), d, to + at * sizeof(T));
      }
    } else {
      CopyBlock<kBypassCache, sizeof(values)>(to, values);
    }
  }

  Widened<T> values[kLoopBlock];
};

// The `blocks` of a Loop with one input, for work that needs to see a whole block: kConvert(out, in).
template <class To, class From, auto kConvert>
void BlockByBlock(const Run& run) {
  const bool bypass_cache = run.bypass_cache;
  for (Cursor<To, From> in(run); in.HasBlock(); in.NextBlock()) {
    Block<To> result;
    kConvert(result.values, Block<From>(in[0]).values);
    if (bypass_cache) {
      result.template Store<true>(in.out());
    } else {
      result.template Store<false>(in.out());
    }
  }
}

template <class V, int kCount>
struct Results {
  V values[kCount];
};

template <class Functor>
inline constexpr int kOutputsOf = 1;
template <class Functor>
  requires(Functor::kOutputs > 1)
inline constexpr int kOutputsOf<Functor> = Functor::kOutputs;

template <class Functor, class Out, class Inputs, class InputIndices, class ParameterIndices>
struct LoopBody;

template <class Functor, class Out, class... In, size_t... kInput, size_t... kParameter>
struct LoopBody<Functor, Out, std::tuple<In...>, std::index_sequence<kInput...>,
                std::index_sequence<kParameter...>> {
  static_assert(sizeof...(In) <= kMaxInputs && kOutputsOf<Functor> <= kMaxOutputs &&
                Functor::kParameters <= kMaxParameters);
  using Value = Widened<std::tuple_element_t<0, std::tuple<In...>>>;

  static void Blocks(const Run& run) {
    constexpr bool kHasVectors = std::is_floating_point_v<Value> && std::is_same_v<Widened<Out>, Value>;
    if constexpr (kOutputsOf<Functor> > 1) {
      static_assert(kHasVectors);
      ToSeveralOutputs(run, hn::Set(hn::ScalableTag<Value>(), Parameter(run, kParameter))...);
    } else if constexpr (kHasVectors) {
      const hn::ScalableTag<Value> d;
      if (run.bypass_cache) return OnVectors<true>(run, hn::Set(d, Parameter(run, kParameter))...);
      OnVectors<false>(run, hn::Set(d, Parameter(run, kParameter))...);
    } else {
      OnElements(run, Parameter(run, kParameter)...);
    }
  }

 private:
  HWY_INLINE static Value Parameter(const Run& run, size_t index) {
    return LoadUnaligned<Value>((*run.parameters)[index].data());
  }

  template <bool kBypassCache>
  HWY_INLINE static void OnVectors(const Run& run, auto... parameters) {
    for (Cursor<Out, In...> in(run); in.HasBlock(); in.NextBlock()) {
#pragma GCC unroll 4
      for (int64_t at = 0; at < kLoopBlock; at += 2 * kLanes<Value>) {
        OnTwoVectors<kBypassCache>(in, at, in.out() + at * sizeof(Out), parameters...);
      }
    }
  }

  template <bool kBypassCache>
  HWY_INLINE static void OnTwoVectors(const Cursor<Out, In...>& in, int64_t at, std::byte* out,
                                      auto... parameters) {
    const hn::ScalableTag<Value> d;
#if HWY_TARGET != HWY_SCALAR
    constexpr bool kStoresTwo = std::is_same_v<Out, BFloat16> && kLanes<float> == 16;
    if constexpr (std::is_same_v<Out, BFloat16> && !(std::is_same_v<In, Float16> || ...) &&
                  !(kStoresTwo && (std::is_same_v<In, float> && ...))) {
      const auto even =
          Functor::Apply(LoadAlternate<In, false>(d, in[kInput] + at * sizeof(In))..., parameters...);
      const auto odd =
          Functor::Apply(LoadAlternate<In, true>(d, in[kInput] + at * sizeof(In))..., parameters...);
      return StoreAlternateBFloat16<kBypassCache>(even, odd, d, out);
    }
#endif
    const int64_t next = at + kLanes<Value>;
    const auto first = Functor::Apply(LoadWidened<In>(d, in[kInput] + at * sizeof(In))..., parameters...);
    const auto second = Functor::Apply(LoadWidened<In>(d, in[kInput] + next * sizeof(In))..., parameters...);
#if HWY_TARGET != HWY_SCALAR
    if constexpr (kStoresTwo) return StoreTwoBFloat16<kBypassCache>(first, second, d, out);
#endif
    StoreNarrowed<Out, kBypassCache>(first, d, out);
    StoreNarrowed<Out, kBypassCache>(second, d, out + kLanes<Value> * sizeof(Out));
  }

  HWY_INLINE static void ToSeveralOutputs(const Run& run, auto... parameters) {
    const hn::ScalableTag<Value> d;
    const std::array<std::byte*, kMaxOutputs> outs = run.out;
    for (Cursor<Out, In...> in(run); in.HasBlock(); in.NextBlock()) {
      for (int64_t at = 0; at < kLoopBlock; at += kLanes<Value>) {
        const auto results =
            Functor::Apply(LoadWidened<In>(d, in[kInput] + at * sizeof(In))..., parameters...);
        const int64_t written = (in.out() - outs[0]) + at * sizeof(Out);
        for (int output = 0; output < Functor::kOutputs; ++output)
          StoreNarrowed<Out, false>(results.values[output], d, outs[output] + written);
      }
    }
  }

  HWY_INLINE static void OnElements(const Run& run, auto... parameters) {
    const bool bypass_cache = run.bypass_cache;
    for (Cursor<Out, In...> in(run); in.HasBlock(); in.NextBlock()) {
      Block<Out> result;
      ApplyToBlock(result, Block<In>(in[kInput])..., parameters...);
      if (bypass_cache) {
        result.template Store<true>(in.out());
      } else {
        result.template Store<false>(in.out());
      }
    }
  }

  HWY_INLINE static void ApplyToBlock(Block<Out>& result, const Block<In>&... blocks, auto... parameters) {
    for (int64_t at = 0; at < kLoopBlock; ++at)
      result.values[at] = static_cast<Widened<Out>>(Functor::Apply(blocks.values[at]..., parameters...));
  }
};

template <class Functor, class Out, class... In>
inline constexpr Loop kLoopOf = {&LoopBody<Functor, Out, std::tuple<In...>, std::index_sequence_for<In...>,
                                           std::make_index_sequence<Functor::kParameters>>::Blocks,
                                 sizeof...(In),
                                 kDTypeOf<Out>,
                                 {kDTypeOf<In>...},
                                 kOutputsOf<Functor>};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
