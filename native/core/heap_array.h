// Moves byte ranges of Java's primitive arrays. Callers check the host bounds. A range may begin or
// end inside an element. The driver never sees a heap address, and no array is held during a wait.
#ifndef CU4J_HEAP_ARRAY_H
#define CU4J_HEAP_ARRAY_H

#include <cuda.h>
#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
  ELEMENT_BYTE,
  ELEMENT_SHORT,
  ELEMENT_CHAR,
  ELEMENT_INT,
  ELEMENT_LONG,
  ELEMENT_FLOAT,
  ELEMENT_DOUBLE,
  ELEMENT_BOOLEAN
} ElementType;

typedef struct {
  jarray array;
  ElementType type;
} HeapArray;

// `max_workers` bounds the threads that work on copies at once, the calling thread among them, so 1
// starts none. `checked_jni` says that the JVM runs with -Xcheck:jni.
void heap_array_configure(JavaVM *vm, int max_workers, bool checked_jni);

void heap_array_read(JNIEnv *env, HeapArray array, size_t byte_offset, size_t bytes, void *to);
void heap_array_write(JNIEnv *env, HeapArray array, size_t byte_offset, size_t bytes,
                      const void *from);

// Ordered like cuMemcpyHtoD and cuMemcpyDtoH, or with `async` like their Async forms on `stream`,
// which must not be capturing. Both are finished with the array when they return.
CUresult heap_array_to_device(JNIEnv *env, CUdeviceptr dst, HeapArray array, size_t byte_offset,
                              size_t bytes, CUstream stream, bool async);
CUresult heap_array_from_device(JNIEnv *env, HeapArray array, size_t byte_offset, CUdeviceptr src,
                                size_t bytes, CUstream stream, bool async);

#endif
