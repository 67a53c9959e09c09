// What Java asks about handles, kernels and native memory.

#include "context.h"
#include "java.h"
#include "kernel_info.h"
#include "natives.h"
#include "quick.h"
#include "uses.h"

static jlong current_context(UNUSED JNIEnv *env, UNUSED jclass cls) {
  ThreadState *thread = guard_thread();
  return thread && thread->callback_depth == 0 ? (jlong)context_current(thread) : 0;
}

static jlong allocate_from_pool(UNUSED JNIEnv *env, UNUSED jclass cls, jlong bytes, jlong stream,
                                jlong stream_record) {
  return (jlong)quick_allocate(bytes, stream, stream_record);
}

static jlong address_of(UNUSED JNIEnv *env, UNUSED jclass cls, jlong handle) {
  HandleExtent extent;
  return handle_extent((Handle)handle, &extent) ? (jlong)extent.address : 0;
}

static jlong find(UNUSED JNIEnv *env, UNUSED jclass cls, jlong address) {
  return (jlong)handle_find(ANY_KIND, (uint64_t)address, NO_HANDLE);
}

// In the order that Java's HandleFacts reads them. Gives the creator, or null for a dead handle.
static jstring describe(JNIEnv *env, UNUSED jclass cls, jlong handle, jlongArray facts) {
  HandleInfo info;
  HandleExtent context = {0};
  if (!handle_info((Handle)handle, &info)) return NULL;
  handle_extent(info.context, &context);
  jlong values[] = {(jlong)info.address,
                    (jlong)info.size,
                    info.count,
                    info.detail,
                    (jlong)context.address,
                    (info.flags & HANDLE_HOST_MEMORY) != 0,
                    (info.flags & HANDLE_SHARED) != 0};
  (*env)->SetLongArrayRegion(env, facts, 0, sizeof values / sizeof *values, values);
  return (*env)->NewStringUTF(env, info.creator);
}

static jlong buffer_address(JNIEnv *env, UNUSED jclass cls, jobject buffer) {
  return (jlong)(*env)->GetDirectBufferAddress(env, buffer);
}

static jobject view(JNIEnv *env, UNUSED jclass cls, jlong address, jint bytes) {
  return (*env)->NewDirectByteBuffer(env, (void *)address, bytes);
}

// Gives the name, and the offset, size and type of each parameter or null. Null when the kernel
// cannot be used, which the launch itself will then report.
static jobjectArray describe_kernel(JNIEnv *env, UNUSED jclass cls, jlong address, jlong record,
                                    jboolean is_kernel) {
  Call call;
  call_begin(&call, env, FN_cuLaunchKernel, "cuLaunchKernel");
  call_use(&call, "f", is_kernel ? KIND_CUkernel : KIND_CUfunction, address, record, false);
  jobjectArray description = NULL;
  if (call_ready(&call)) {
    const KernelInfo *info = kernel_info(&call, (uint64_t)address, (Handle)record, is_kernel);
    jbyteArray name = java_bytes(&call, kernel_name((uint64_t)address, (Handle)record, is_kernel));
    jbyteArray parameters =
        info ? java_bytes_of(&call, info->parameters, info->count * sizeof(ImageParameter)) : NULL;
    description =
        name ? (*env)->NewObjectArray(env, 2, (*env)->GetObjectClass(env, name), name) : NULL;
    if (call_check_java(&call) && description)
      (*env)->SetObjectArrayElement(env, description, 1, parameters);
  }
  call.result = 0;
  call_end(&call);
  return description;
}

const Native natives_of_handles[] = {
    {"currentContext", "()J", (void *)current_context},
    {"allocateFromPool", "(JJJ)J", (void *)allocate_from_pool},
    {"addressOf", "(J)J", (void *)address_of},
    {"find", "(J)J", (void *)find},
    {"describe", "(J[J)Ljava/lang/String;", (void *)describe},
    {"bufferAddress", "(Ljava/nio/Buffer;)J", (void *)buffer_address},
    {"view", "(JI)Ljava/nio/ByteBuffer;", (void *)view},
    {"describeKernel", "(JJZ)[[B", (void *)describe_kernel},
    {NULL, NULL, NULL},
};
