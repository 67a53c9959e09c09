// The least that a JNI binding can do: primitives in, a code out, and no checks.
#include <jni.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "works.h"

#define NATIVE(name) JNICALL Java_cu4j_bench_work_BareJni_##name
#define UNUSED_RECEIVER __attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass cls

JNIEXPORT jboolean NATIVE(open)(UNUSED_RECEIVER, jstring path) {
  const char *text = (*env)->GetStringUTFChars(env, path, NULL);
  bool opened = text && driver_open(text);
  if (text) (*env)->ReleaseStringUTFChars(env, path, text);
  return opened;
}

JNIEXPORT jlong NATIVE(getCurrent)(UNUSED_RECEIVER) {
  CUcontext context = NULL;
  driver.cuCtxGetCurrent(&context);
  return (jlong)(intptr_t)context;
}

JNIEXPORT jint NATIVE(record)(UNUSED_RECEIVER, jlong event, jlong stream) {
  return (jint)driver.cuEventRecord((CUevent)(intptr_t)event, (CUstream)(intptr_t)stream);
}

static jint launch(jlong function, jlong stream, jint n, jlong memory) {
  void *arguments[] = {&n,      &memory, &memory, &memory, &n,      &memory,
                       &memory, &memory, &n,      &memory, &memory, &memory};
  return (jint)driver.cuLaunchKernel((CUfunction)(intptr_t)function, 1, 1, 1, 1, 1, 1, 0,
                                     (CUstream)(intptr_t)stream, arguments, NULL);
}

JNIEXPORT jint NATIVE(launch)(UNUSED_RECEIVER, jlong function, jlong stream, jint n, jlong memory) {
  return launch(function, stream, n, memory);
}

JNIEXPORT jint NATIVE(launchBeside)(UNUSED_RECEIVER, jlong function, jlong stream, jint n,
                                    jlong memory, __attribute__((unused)) jobject arguments) {
  return launch(function, stream, n, memory);
}

JNIEXPORT jint NATIVE(launchMany)(UNUSED_RECEIVER, jlong function, jlong stream, jint count,
                                  jlong memory) {
  jint result = 0;
  for (jint i = 0; i < count && !result; i++) result = launch(function, stream, i, memory);
  return result;
}

JNIEXPORT jint NATIVE(launchGraphs)(UNUSED_RECEIVER, jlong graph, jlong stream, jint count) {
  CUresult result = CUDA_SUCCESS;
  for (jint i = 0; i < count && !result; i++) {
    result = driver.cuGraphLaunch((CUgraphExec)(intptr_t)graph, (CUstream)(intptr_t)stream);
  }
  return (jint)result;
}

JNIEXPORT jint NATIVE(allocateAndFreeMany)(UNUSED_RECEIVER, jlong bytes, jlong stream, jint count) {
  CUresult result = CUDA_SUCCESS;
  for (jint i = 0; i < count && !result; i++) {
    CUdeviceptr memory = 0;
    result = driver.cuMemAllocAsync(&memory, (size_t)bytes, (CUstream)(intptr_t)stream);
    if (!result) result = driver.cuMemFreeAsync(memory, (CUstream)(intptr_t)stream);
  }
  return (jint)result;
}

JNIEXPORT jlong NATIVE(allocate)(UNUSED_RECEIVER, jlong bytes, jlong stream) {
  CUdeviceptr memory = 0;
  driver.cuMemAllocAsync(&memory, (size_t)bytes, (CUstream)(intptr_t)stream);
  return (jlong)memory;
}

JNIEXPORT jint NATIVE(free)(UNUSED_RECEIVER, jlong memory, jlong stream) {
  return (jint)driver.cuMemFreeAsync((CUdeviceptr)memory, (CUstream)(intptr_t)stream);
}

_Noreturn void fail(const char *what, int code) {
  (void)fprintf(stderr, "%s failed (%d)\n", what, code);
  _Exit(1);
}

JNIEXPORT jlong NATIVE(prepareLibraryWork)(UNUSED_RECEIVER, jstring name, jlong stream) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  const Work *work = text ? library_works_find(text) : NULL;
  if (!work) fail("finding a library's work", 0);
  (*env)->ReleaseStringUTFChars(env, name, text);
  work->set_up(&(Trial){.stream = (CUstream)(intptr_t)stream});
  return (jlong)(intptr_t)work;
}

JNIEXPORT void NATIVE(runLibraryWork)(UNUSED_RECEIVER, jlong work, jint count) {
  ((const Work *)(intptr_t)work)->run(&(Trial){.batch = count});
}
