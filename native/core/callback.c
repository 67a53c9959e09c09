#include "callback.h"

#include <stdlib.h>

#include "java.h"
#include "os.h"

static _Atomic bool exiting;
static _Atomic bool watches_exit;

static void note_exit(void) { atomic_store(&exiting, true); }

// A thread that enters a JVM which has shut down never comes back, and the driver may wait for it.
static void detach(UNUSED void *unused) {
  if (!atomic_load(&exiting)) (*java.vm)->DetachCurrentThread(java.vm);
}

static JNIEnv *attach(void) {
  JNIEnv *env = NULL;
  if (atomic_load(&exiting)) return NULL;
  if ((*java.vm)->GetEnv(java.vm, (void **)&env, JNI_VERSION_1_8) == JNI_OK) return env;
  // Registered after the driver's own handler, so that it runs before it.
  if (!atomic_exchange(&watches_exit, true)) (void)atexit(note_exit);
  JavaVMAttachArgs arguments = {JNI_VERSION_1_8, "cu4j callback", NULL};
  if ((*java.vm)->AttachCurrentThreadAsDaemon(java.vm, (void **)&env, &arguments) != JNI_OK)
    return NULL;
  (void)os_thread_at_exit(detach, NULL);
  return env;
}

typedef struct {
  JNIEnv *env;
  ThreadState *thread;
  jclass upcalls;
} Visit;

static bool visit_begin(Visit *visit) {
  JNIEnv *env = attach();
  ThreadState *thread = env ? guard_thread() : NULL;
  if (!thread || (*env)->ExceptionCheck(env)) return false;
  if ((*env)->PushLocalFrame(env, 4) != JNI_OK) {
    (*env)->ExceptionClear(env);
    return false;
  }
  // NULL once our class loader has been dropped.
  *visit = (Visit){env, thread, (*env)->NewLocalRef(env, java.upcalls)};
  thread->callback_depth++;
  return true;
}

static jlong visit_end(Visit *visit, Upcall method, ...) {
  JNIEnv *env = visit->env;
  jlong result = 0;
  if (visit->upcalls && !(*env)->ExceptionCheck(env)) {
    va_list arguments;
    va_start(arguments, method);
    result = (*env)->CallStaticLongMethodV(env, visit->upcalls, java.methods[method], arguments);
    va_end(arguments);
  }
  // Java reports a callback's own exceptions; what is left is the JVM running out of something.
  if ((*env)->ExceptionCheck(env)) (*env)->ExceptionDescribe(env);
  visit->thread->callback_depth--;
  (*env)->PopLocalFrame(env, NULL);
  return result;
}

static jlong run(Upcall method, void *id) {
  Visit visit;
  return visit_begin(&visit) ? visit_end(&visit, method, (jlong)id) : 0;
}

void CUDA_CB trampoline_host(void *id) { run(UPCALL_RUN_HOST, id); }

void CUDA_CB trampoline_release(void *id) { run(UPCALL_RELEASE, id); }

int trampoline_flow(void *id, UNUSED void *reserved) { return (int)run(UPCALL_RUN_FLOW, id); }

void CUDA_CB trampoline_destructor(void *id) {
  handle_kill((Handle)run(UPCALL_RUN_DESTRUCTOR, id),
              "cuUserObjectRelease, or by the last graph that held it");
}

void CUDA_CB trampoline_stream(CUstream stream, CUresult status, void *id) {
  Visit visit;
  if (!visit_begin(&visit)) return;
  Handle record = handle_find(KIND_CUstream, (uint64_t)stream, NO_HANDLE);
  visit_end(&visit, UPCALL_RUN_STREAM, (jlong)id, (jlong)stream, (jlong)record, (jint)status);
}

void CUDA_CB trampoline_log(void *id, CUlogLevel level, char *message, size_t length) {
  Visit visit;
  if (!visit_begin(&visit)) return;
  jbyteArray bytes = (*visit.env)->NewByteArray(visit.env, (jsize)length);
  if (bytes) (*visit.env)->SetByteArrayRegion(visit.env, bytes, 0, (jsize)length, (jbyte *)message);
  visit_end(&visit, UPCALL_RUN_LOG, (jlong)id, (jint)level, bytes);
}

void CUDA_CB trampoline_notification(CUasyncNotificationInfo *info, void *id,
                                     CUasyncCallbackHandle registration) {
  Visit visit;
  if (!visit_begin(&visit)) return;
  Handle record = handle_find(KIND_CUasyncCallbackHandle, (uint64_t)registration, NO_HANDLE);
  visit_end(&visit, UPCALL_RUN_NOTIFICATION, (jlong)id, (jint)info->type,
            (jlong)info->info.overBudget.bytesOverBudget, (jlong)registration, (jlong)record);
}

static _Thread_local struct {
  Call *call;
  jobject callback;
} occupancy;

static size_t CUDA_CB trampoline_occupancy(int block_size) {
  Call *call = occupancy.call;
  if (!call_open(call)) return 0;
  call->thread->callback_depth++;
  jlong bytes = java_long(call, UPCALL_RUN_OCCUPANCY, occupancy.callback, block_size);
  call->thread->callback_depth--;
  return (size_t)bytes;
}

CUoccupancyB2DSize callback_occupancy(Call *call, jobject callback) {
  if (!callback || !call_open(call) || call->thread->callback_depth > 0) return NULL;
  occupancy.call = call;
  occupancy.callback = callback;
  return trampoline_occupancy;
}
