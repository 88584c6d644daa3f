// The arithmetic of reductions. Each step rounds to the element type, and integers wrap.
#pragma once

#include <cstddef>
#include <span>

#include "hccl/call.h"

namespace foothill::hccl {

// `out` may equal an input, but not otherwise overlap one.
void Combine(const Signature& signature, std::byte* out, const std::byte* a, const std::byte* b, size_t size);

// From the first input to the last, so that whoever computes it gets the same bits.
void CombineAll(const Signature& signature, Piece out, std::span<const std::byte* const> inputs);

}  // namespace foothill::hccl
