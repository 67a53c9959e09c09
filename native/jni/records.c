#include "records.h"

#include "handle_record.h"

static jlong address_of(UNUSED JNIEnv *env, UNUSED jclass cls, jlong handle) {
  HandleExtent extent;
  if (!handle_extent((Handle)handle, &extent)) handle_death((Handle)handle, &extent);
  return (jlong)extent.address;
}

static jboolean are_live(UNUSED JNIEnv *env, UNUSED jclass cls, jlong first, jint count,
                         jint stride) {
  for (jlong i = 0; i < count; i++) {
    if (!handle_is_live_itself(*(const Handle *)(first + i * stride))) return false;
  }
  return true;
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

const Native natives_of_records[] = {
    {"addressOf", "(J)J", (void *)address_of},
    {"areLive", "(JII)Z", (void *)are_live},
    {"find", "(J)J", (void *)find},
    {"describe", "(J[J)Ljava/lang/String;", (void *)describe},
    {"bufferAddress", "(Ljava/nio/Buffer;)J", (void *)buffer_address},
    {"view", "(JI)Ljava/nio/ByteBuffer;", (void *)view},
    {NULL, NULL, NULL},
};
