#include "cublas_library.h"

#include <string.h>

#include "callback.h"
#include "java.h"
#include "keep.h"
#include "natives.h"

// cuBLAS passes its logger no data, so the id waits here.
static _Atomic(void *) logger_id;

static void trampoline_logger(const char *message) {
  trampoline_log(atomic_load(&logger_id), CU_LOG_LEVEL_WARNING, (char *)message, strlen(message));
}

static void replace_logger(Call *call, void *data) {
  void *earlier = atomic_exchange(&logger_id, *(void **)data);
  if (earlier) java_long(call, UPCALL_RELEASE, (jlong)earlier);
}

cublasLogCallback blas_logger(Call *call, jobject callback) {
  void **id = (void **)call_defer(call, WHEN_OUTPUTS_COUNT, replace_logger, sizeof(void *));
  if (!id || !callback) return NULL;
  *id = keep_callback(call, "userCallback", callback, NULL);
  return trampoline_logger;
}

// Its texts are ASCII.
static jstring status_text(JNIEnv *env, UNUSED jclass cls, jint status) {
  if (!symbol_exists(FN_cublasGetStatusString)) return NULL;
  const char *text = DRIVER(cublasGetStatusString)((cublasStatus_t)status);
  return text ? (*env)->NewStringUTF(env, text) : NULL;
}

static jlong runtime_version(UNUSED JNIEnv *env, UNUSED jclass cls) {
  return symbol_exists(FN_cublasGetCudartVersion) ? (jlong)DRIVER(cublasGetCudartVersion)() : 0;
}

const Native natives_of_cublas[] = {
    {"statusText", "(I)Ljava/lang/String;", (void *)status_text},
    {"runtimeVersion", "()J", (void *)runtime_version},
    {NULL, NULL, NULL},
};
