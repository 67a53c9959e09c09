// Just enough to be opened as cuBLAS, or with COMPANION as the cublasLt that it depends on.
#define EXPORT __attribute__((visibility("default")))

EXPORT int companion_status(void);

#ifdef COMPANION
int companion_status(void) { return 0; }
#else
// NOLINTNEXTLINE(readability-identifier-naming): cuBLAS's name
EXPORT int cublasCreate_v2(void) { return companion_status(); }
#endif
