// Opens CUDA's libraries, and finds each function at its own version when it is first called.
#ifndef CU4J_SYMBOLS_H
#define CU4J_SYMBOLS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "functions.h"
#include "text.h"

// In the order of Java's CudaLibrary.
typedef enum { LIBRARY_DRIVER, LIBRARY_NVRTC, LIBRARY_CUBLAS, LIBRARY_COUNT } Library;

typedef struct {
  const char *name;
  int version;
  Library library;
} FunctionInfo;

typedef void (*Symbol)(void);

extern const FunctionInfo function_table[FUNCTION_COUNT];
extern _Atomic(Symbol) symbol_cache[FUNCTION_COUNT];

// False, with the reason, when the file is not that library. The first success stands.
bool symbols_open(Library library, const char *path, char *problem, size_t problem_size);
// Gives the text that calls will fail with while the library is not open.
void symbols_set_missing(Library library, const char *reason);
// An export that no header declares, or NULL.
void *symbols_export(Library library, const char *name);

// Stands in for a function that is not there, and returns an error.
int symbol_missing(void);
__attribute__((cold)) Symbol symbol_resolve(FunctionId function);
// Says why the function is not there, and gives the code for it.
int symbol_explain_missing(FunctionId function, Text *text);

static inline Symbol symbol_address(FunctionId function) {
  Symbol known = atomic_load_explicit(&symbol_cache[function], memory_order_acquire);
  return known ? known : symbol_resolve(function);
}

static inline bool symbol_exists(FunctionId function) {
  return symbol_address(function) != (Symbol)symbol_missing;
}

// A function of any of the libraries, by its plain name or, for an older form, NAME_vVERSION.
#define DRIVER(name) ((Symbol_##name)symbol_address(FN_##name))

#endif
