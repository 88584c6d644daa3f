// The rotary position embedding, which turns pairs of elements of the last axis.
//
// Steps have the tensors whole, and not as the members of pairs, which checkers would have to follow element
// by element.
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/core/move_rules.h"

namespace foothill {
namespace parameter {

// Clients declare the rotary embedding themselves, with a const output.
using ConstOutput = TensorParameter<const aclTensor, false, true>;

}  // namespace parameter
namespace {

// With the numbers of `mode`. In the last, neighbours are paired, and the result has the pairs in halves.
enum class Pairing : uint8_t { kHalves, kNeighbours, kQuarters, kNeighboursIntoHalves };

Pairing PairingOf(int64_t mode) {
  if (mode < 0 || mode > 3)
    Refuse("mode is {}, but must be 0 (half), 1 (interleave), 2 (quarter) or 3 (interleave-half)", mode);
  return static_cast<Pairing>(mode);
}

// A quarter is paired with the next: each half is turned as a whole would be.
int PartCountOf(Pairing pairing) { return pairing == Pairing::kQuarters ? 2 : 1; }

// The first or the second member of each pair of one part.
View PairMembers(const View& view, Pairing pairing, int part, int which) {
  const int axis = view.layout.shape.rank - 1;
  const int64_t pairs = view.layout.shape[axis] / 2 / PartCountOf(pairing);
  return pairing == Pairing::kNeighbours ? compute::SliceOf(view, axis, which, pairs, 2)
                                         : compute::SliceOf(view, axis, (2 * part + which) * pairs, pairs);
}

// Copies each pair of `from` to that of `to`. One has its pairs as neighbours, and the other in halves.
void PlanRegrouping(Planner& planner, const Tensor& to, Pairing to_pairing, const Tensor& from) {
  const Pairing from_pairing = to_pairing == Pairing::kHalves ? Pairing::kNeighbours : Pairing::kHalves;
  if (to.IsEmpty()) return;
  planner.AddStep(std::array{to.As(Access::kWrite), from.As(Access::kRead)}, AlongAxes::CostOfPasses(to, 2),
                  [=](std::span<const View> views) {
                    for (const int which : {0, 1})
                      compute::Copy(PairMembers(views[0], to_pairing, 0, which),
                                    PairMembers(views[1], from_pairing, 0, which));
                  });
}

// x, with its pairs where the result has them.
Tensor WithPairsOfResult(Planner& planner, const Tensor& x, Pairing pairing) {
  if (pairing != Pairing::kNeighboursIntoHalves) return x;
  const Tensor regrouped = planner.Temporary(x.dtype, x.shape());
  PlanRegrouping(planner, regrouped, Pairing::kHalves, x);
  return regrouped;
}

void CheckRotaryFactors(const Tensor& x, const Tensor& cos, const Tensor& sin) {
  CheckRankBetween(x, 1, kMaxRank);
  if (x.shape()[x.rank() - 1] % 2 != 0) Refuse("{} must have an even extent on axis {}", x, x.rank() - 1);
  for (const Tensor* factor : {&cos, &sin}) {
    CheckDTypeMatches(*factor, x);
    CheckBroadcastsTo(*factor, x.shape(), x.name.parameter);
  }
}

// The transposed map, which is the gradient, is the same loop with the members of all but the sines swapped.
void PlanRotation(Planner& planner, const Tensor& x, const Tensor& cos, const Tensor& sin, Pairing pairing,
                  bool is_transposed, const Tensor& out) {
  CheckRotaryFactors(x, cos, sin);
  CheckMoveOutput(out, x, x.shape());
  if (x.shape()[x.rank() - 1] % (2 * PartCountOf(pairing)) != 0)
    Refuse("the last extent of {} must be a multiple of 4, to have quarters", x);
  const bool regroups_result = is_transposed && pairing == Pairing::kNeighboursIntoHalves;
  const Tensor source = is_transposed ? x : WithPairsOfResult(planner, x, pairing);
  const Tensor target = regroups_result ? planner.Temporary(out.dtype, out.shape()) : out;
  planner.AddElementwiseStep(
      target, {&source, &cos, &sin}, [pairing, is_transposed](std::span<const View> views) {
        for (int part = 0; part < PartCountOf(pairing); ++part) {
          SmallVector<View, 8> members;
          for (const View& view : views) {
            const int first = is_transposed && &view != &views.back() ? 1 : 0;
            for (const int which : {first, 1 - first})
              members.push_back(PairMembers(view, pairing, part, which));
          }
          compute::Map(loops::RotaryPositionEmbedding().uniform[WidenedDType(views[0].dtype)],
                       std::span(members).first(2), std::span(members).subspan(2), {});
        }
      });
  if (regroups_result) PlanRegrouping(planner, out, Pairing::kNeighbours, target);
}

// (-b, a) for each pair (a, b).
Tensor TurnedPairs(Planner& planner, const Tensor& x, Pairing pairing) {
  const Tensor turned = planner.Temporary(WidenedDType(x.dtype), x.shape());
  planner.AddElementwiseStep(turned, {&x}, [pairing](std::span<const View> views) {
    for (int part = 0; part < PartCountOf(pairing); ++part) {
      compute::Map(loops::Neg().uniform[views[0].dtype], std::array{PairMembers(views[0], pairing, part, 0)},
                   std::array{PairMembers(views[1], pairing, part, 1)}, {});
      compute::Copy(PairMembers(views[0], pairing, part, 1), PairMembers(views[1], pairing, part, 0));
    }
  });
  return turned;
}

// Sums `terms` over the axes along which `factor` was broadcast.
void StoreRotaryFactorGradient(Planner& planner, const Tensor& out, const Tensor& factor,
                               const Tensor& terms) {
  CheckMoveOutput(out, factor, factor.shape());
  const Tensor aligned = out.WithRankAtLeast(terms.rank());
  compute::AxisSet axes;
  for (int axis = 0; axis < terms.rank(); ++axis) axes[axis] = aligned.shape()[axis] != terms.shape()[axis];
  Store(planner, aligned, axes.any() ? Sum(planner, terms, axes) : terms);
}

void PlanRotationInPlace(Planner& planner, const Tensor& query, const Tensor& key, const Tensor& cos,
                         const Tensor& sin, int64_t layout, std::string_view mode) {
  constexpr int64_t kTnd = 4;
  if (layout < 1 || layout > kTnd)
    Refuse("layout is {}, but must be 1 (BSND), 2 (SBND), 3 (BNSD) or 4 (TND)", layout);
  if (mode != "half" && mode != "interleave" && mode != "quarter")
    Refuse(R"(rotaryMode is "{}", but must be "half", "interleave" or "quarter")", mode);
  for (const Tensor* tensor : {&query, &key, &cos, &sin}) CheckRank(*tensor, layout == kTnd ? 3 : 4);
  CheckShape(sin, cos.shape(), "cos has");
  const int axis = cos.rank() - 1;
  const Pairing pairing = mode == "quarter"      ? Pairing::kQuarters
                          : mode == "interleave" ? Pairing::kNeighbours
                                                 : Pairing::kHalves;
  const int64_t width = cos.shape()[axis];
  if (width % (2 * PartCountOf(pairing)) != 0)
    Refuse("the last extent of {} must be a multiple of {}", cos, 2 * PartCountOf(pairing));
  for (const Tensor* whole : {&query, &key}) {
    if (whole->shape()[axis] < width) Refuse("{} has a longer last axis than {}", cos, *whole);
    const Tensor turned = whole->Sliced(axis, 0, width);
    PlanRotation(planner, turned, cos, sin, pairing, /*is_transposed=*/false, turned);
  }
}

}  // namespace

FOOTHILL_OPERATOR(RotaryPositionEmbedding,
                  (.header = "rotary_position_embedding", .dtypes = kFloatTypes,
                   .summary = "out = x * cos + turned(x) * sin, which turns each pair (a, b) into (-b, a)"),
                  (Input, x), (Input, cos), (Input, sin), (Int64, mode), (ConstOutput, out)) {
  PlanRotation(planner, x, cos, sin, PairingOf(mode), /*is_transposed=*/false, out);
}

FOOTHILL_OPERATOR(
    RotaryPositionEmbeddingV2,
    (.header = "rotary_position_embedding_v2", .dtypes = kFloatTypes,
     .summary = "out = x * cos + (x @ rotate) * sin; without rotate, as RotaryPositionEmbedding"),
    (Input, x), (Input, cos), (Input, sin), (Int64, mode), (OptionalInput, rotate), (Output, out)) {
  const Pairing pairing = PairingOf(mode);
  if (!rotate) return PlanRotation(planner, x, cos, sin, pairing, /*is_transposed=*/false, out);
  CheckRotaryFactors(x, cos, sin);
  CheckMoveOutput(out, x, x.shape());
  for (const Tensor* factor : {&x, &*rotate}) planner.CheckDType(factor->name, factor->dtype, kCubeTypes);
  const int64_t width = x.shape()[x.rank() - 1];
  CheckShape(*rotate, Shape::Of({width, width}), "the last axis of x needs");
  const Tensor rows = x.WithRankAtLeast(2);
  const Tensor turned = Matmul(planner, rows, *rotate);
  Store(planner, out.WithRankAtLeast(2), Addcmul(planner, Mul(planner, rows, cos), turned, sin, 1));
}

FOOTHILL_OPERATOR(
    RotaryPositionEmbeddingGrad,
    (.header = "rotary_position_embedding_grad", .dtypes = kFloatTypes,
     .summary =
         "The gradients of RotaryPositionEmbedding; dcosOut and dsinOut are written only if x is given"),
    (Input, dy), (Input, cos), (Input, sin), (OptionalInput, x), (Int64, mode), (Output, dxOut),
    (OptionalOutput, dcosOut), (OptionalOutput, dsinOut)) {
  const Pairing pairing = PairingOf(mode);
  PlanRotation(planner, dy, cos, sin, pairing, /*is_transposed=*/true, dxOut);
  if (!x) return;
  CheckDTypeMatches(*x, dy);
  CheckShape(*x, dy.shape(), "dy has");
  if (!dcosOut && !dsinOut) return;
  const Tensor paired = WithPairsOfResult(planner, *x, pairing);
  if (dcosOut) StoreRotaryFactorGradient(planner, *dcosOut, cos, Mul(planner, dy, paired));
  if (dsinOut)
    StoreRotaryFactorGradient(planner, *dsinOut, sin,
                              Mul(planner, dy, TurnedPairs(planner, paired, pairing)));
}

FOOTHILL_OPERATOR(ApplyRotaryPosEmb,
                  (.header = "apply_rotary_pos_emb", .dtypes = kFloatTypes,
                   .summary = "Applies RotaryPositionEmbedding, by halves, to queryRef and keyRef in place"),
                  (InPlace, queryRef), (InPlace, keyRef), (Input, cos), (Input, sin), (Int64, layout)) {
  PlanRotationInPlace(planner, queryRef, keyRef, cos, sin, layout, "half");
}

FOOTHILL_OPERATOR(ApplyRotaryPosEmbV2,
                  (.header = "apply_rotary_pos_emb_v2", .dtypes = kFloatTypes,
                   .summary = "As ApplyRotaryPosEmb, with a rotaryMode of half, interleave or quarter"),
                  (InPlace, queryRef), (InPlace, keyRef), (Input, cos), (Input, sin), (Int64, layout),
                  (Text, rotaryMode)) {
  PlanRotationInPlace(planner, queryRef, keyRef, cos, sin, layout, rotaryMode);
}

}  // namespace foothill
