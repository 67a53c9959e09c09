// The tables that bind Java's native methods.
#ifndef CU4J_NATIVES_H
#define CU4J_NATIVES_H

#include "symbols.h"

// JNINativeMethod, with constant strings. A NULL name ends a table.
typedef struct {
  const char *name;
  const char *signature;
  void *function;
} Native;

typedef struct {
  Library library;
  const Native *natives;
} NativeGroup;

// The generated entry points; NULL natives end the list.
extern const NativeGroup native_groups[];
// The methods of cu4j.internal.Core.
extern const Native natives_of_libraries[];
extern const Native natives_of_handles[];

#endif
