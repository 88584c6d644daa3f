#include "hccl/combine.h"

#include "compute/elementwise/loops.h"

namespace foothill::hccl {
namespace {

// Partial results stay in the first-level cache.
constexpr size_t kCombinedTile = 8 * kKiB;

// Operators do no arithmetic in these types, so they have no loops.
template <class T>
void CombineUnsigned(HcclReduceOp reduction, std::byte* out, const std::byte* a, const std::byte* b,
                     size_t size) {
  const auto run = [&](const auto& combine) {
    for (size_t at = 0; at < size; at += sizeof(T))
      StoreUnaligned(static_cast<T>(combine(LoadUnaligned<T>(a + at), LoadUnaligned<T>(b + at))), out + at);
  };
  if (reduction == HCCL_REDUCE_SUM) return run(std::plus<uint64_t>());
  if (reduction == HCCL_REDUCE_PROD) return run(std::multiplies<uint64_t>());
  run([&](T x, T y) { return (x < y) == (reduction == HCCL_REDUCE_MAX) ? y : x; });
}

}  // namespace

void Combine(const Signature& signature, std::byte* out, const std::byte* a, const std::byte* b,
             size_t size) {
  const DType dtype = signature.dtype;
  if (size == 0) return;
  if (dtype == DType::kUInt16) return CombineUnsigned<uint16_t>(signature.reduction, out, a, b, size);
  if (dtype == DType::kUInt32) return CombineUnsigned<uint32_t>(signature.reduction, out, a, b, size);
  if (dtype == DType::kUInt64) return CombineUnsigned<uint64_t>(signature.reduction, out, a, b, size);
  namespace loops = compute::loops;
  constexpr std::array kFamilies = {loops::Add, loops::Mul, loops::Maximum, loops::Minimum};
  const compute::Parameters alpha = {Scalar::Of(1).To(WidenedDType(dtype))};
  compute::RunLoop(kFamilies[signature.reduction]().uniform[dtype],
                   {{out}, {a, b}, {}, static_cast<int64_t>(size) / SizeOf(dtype), &alpha, false});
}

void CombineAll(const Signature& signature, Piece out, std::span<const std::byte* const> inputs) {
  if (inputs.size() == 1) return CopyPiece(out.data(), {const_cast<std::byte*>(inputs[0]), out.size()});
  if (inputs.size() == 2) return Combine(signature, out.data(), inputs[0], inputs[1], out.size());
  alignas(compute::kCacheLine) std::array<std::byte, kCombinedTile> partial;
  for (size_t offset = 0; offset < out.size(); offset += kCombinedTile) {
    const Piece tile = Slice(out, offset, kCombinedTile);
    for (size_t next = 1; next < inputs.size(); ++next) {
      Combine(signature, next + 1 == inputs.size() ? tile.data() : partial.data(),
              next == 1 ? inputs[0] + offset : partial.data(), inputs[next] + offset, tile.size());
    }
  }
}

}  // namespace foothill::hccl
