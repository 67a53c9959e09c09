// What belongs to cuBLAS as a whole: its logger, and the two functions that give no status.
#ifndef CU4J_CUBLAS_LIBRARY_H
#define CU4J_CUBLAS_LIBRARY_H

#include "call.h"

// Gives the function that runs `callback`, which replaces the last one if the call succeeds.
cublasLogCallback blas_logger(Call *call, jobject callback);

#endif
