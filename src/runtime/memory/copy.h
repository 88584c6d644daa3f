// Copies and fills of raw bytes. Each checks its operands against their allocations first, and throws
// without writing if one does not fit. Source and destination may overlap.
#pragma once

#include <cstddef>

#include "runtime/streams/stream.h"

namespace foothill {

void CopyBytes(void* destination, const void* source, size_t size);
void CopyBytesAsync(void* destination, const void* source, size_t size, Stream& stream);

void CopyRows(void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
              size_t width, size_t height);

void FillBytes(void* destination, int value, size_t size);
void FillBytesAsync(void* destination, int value, size_t size, Stream& stream);

}  // namespace foothill
