// Tells `foothill check` about the pieces of a program's own memory pool, so that it can find a tensor that
// outgrows its piece, a piece that is used after its return, and a read of a piece that nothing has written.
//
// This C header stands alone. Copy it into a project: linked against another CANN, the calls do nothing.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak, visibility("default"))) void aclFoothillPoolTake(void* piece, size_t size);
__attribute__((weak, visibility("default"))) void aclFoothillPoolReturn(void* piece);
__attribute__((weak, visibility("default"))) void aclFoothillMarkUndefined(void* memory, size_t size);

// The pool has handed out `size` bytes of device memory. Under checking, their old contents are lost.
static inline void foothill_pool_take(void* piece, size_t size) {
  if (aclFoothillPoolTake) aclFoothillPoolTake(piece, size);
}

// The piece is the pool's again. Work that is already queued may still use it.
static inline void foothill_pool_return(void* piece) {
  if (aclFoothillPoolReturn) aclFoothillPoolReturn(piece);
}

// What this device memory holds is filler, which nothing may use. Under checking, it may be overwritten.
static inline void foothill_mark_undefined(void* memory, size_t size) {
  if (aclFoothillMarkUndefined) aclFoothillMarkUndefined(memory, size);
}

#ifdef __cplusplus
}
#endif
