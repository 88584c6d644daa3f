// The bounded string functions that the vendor's toolkit brings with it. A failure is not EOK, or for the
// printing functions -1, and leaves the target empty.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef int errno_t;
#ifndef EOK
#define EOK 0
#endif

// NOLINTBEGIN(modernize-use-nullptr): it is C too
static inline errno_t memmove_s(void* target, size_t room, const void* source, size_t size) {
  if (target == NULL) return EINVAL;
  if (source == NULL || size > room) {
    memset(target, 0, room);
    return source == NULL ? EINVAL : ERANGE;
  }
  memmove(target, source, size);
  return room > 0 ? EOK : ERANGE;
}

static inline errno_t memcpy_s(void* target, size_t room, const void* source, size_t size) {
  return memmove_s(target, room, source, size);
}

// It fills what room there is.
static inline errno_t memset_s(void* target, size_t room, int byte, size_t size) {
  if (target == NULL) return EINVAL;
  memset(target, byte, size < room ? size : room);
  return room > 0 && size <= room ? EOK : ERANGE;
}

static inline errno_t strncpy_s(char* target, size_t room, const char* source, size_t most) {
  if (target == NULL || room == 0) return target == NULL ? EINVAL : ERANGE;
  size_t length = 0;
  while (source != NULL && length < most && length < room && source[length] != '\0') ++length;
  if (source == NULL || length == room) {
    target[0] = '\0';
    return source == NULL ? EINVAL : ERANGE;
  }
  memmove(target, source, length);
  target[length] = '\0';
  return EOK;
}

static inline errno_t strcpy_s(char* target, size_t room, const char* source) {
  return strncpy_s(target, room, source, room);
}

// At most `most` characters. A longer text is cut, and is a failure.
static inline int vsnprintf_s(char* target, size_t room, size_t most, const char* format, va_list values) {
  if (target == NULL || room == 0) return -1;
  const size_t usable = most < room ? most + 1 : room;
  const int length = vsnprintf(target, usable, format, values);
  if (length >= 0 && (size_t)length < usable) return length;
  if (most >= room) target[0] = '\0';
  return -1;
}

__attribute__((format(printf, 4, 5))) static inline int snprintf_s(char* target, size_t room, size_t most,
                                                                   const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(target, room, most, format, values);
  va_end(values);
  return length;
}

__attribute__((format(printf, 3, 4))) static inline int sprintf_s(char* target, size_t room,
                                                                  const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(target, room, room, format, values);
  va_end(values);
  return length;
}
// NOLINTEND(modernize-use-nullptr)
