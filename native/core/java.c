#include "java.h"

#include <string.h>

#define OBJECT "Ljava/lang/Object;"

enum { LOCAL_REFERENCES = 16 };

static const struct {
  const char *name;
  const char *signature;
} upcalls[UPCALL_COUNT] = {
    [UPCALL_FAILED] = {"failed", "(II[B[B[B)V"},
    [UPCALL_ENCODE] = {"encode", "(Ljava/lang/String;)[B"},
    [UPCALL_DECODE] = {"decode", "([B)Ljava/lang/String;"},
    [UPCALL_NO_CONTEXT] = {"noContext", "([B)[B"},
    [UPCALL_READABLE] = {"readable", "([B)[B"},
    [UPCALL_ABSOLUTE] = {"absolute", "([B)[B"},
    [UPCALL_IMAGE] = {"image", "(" OBJECT ")Ljcuda/Pointer;"},
    [UPCALL_STORAGE] = {"storage", "(Ljcuda/Pointer;)" OBJECT},
    [UPCALL_SHAPE] = {"shape", "(Ljcuda/Pointer;)J"},
    [UPCALL_ADDRESS] = {"address", "(Ljcuda/Pointer;)J"},
    [UPCALL_NATIVE_ADDRESS] = {"nativeAddress", "(Ljcuda/Pointer;[B[B)J"},
    [UPCALL_READ_TABLE] = {"readTable", "(" OBJECT "[B[B)[J"},
    [UPCALL_WRITE_TABLE] = {"writeTable", "(" OBJECT "[J)V"},
    [UPCALL_PACK] = {"pack", "([BJJZLjcuda/Pointer;Ljcuda/Pointer;)[B"},
    [UPCALL_UNPACK] = {"unpack", "([[B)Ljcuda/Pointer;"},
    [UPCALL_KEEP] = {"keep", "(" OBJECT OBJECT ")J"},
    [UPCALL_KEEP_WITH] = {"keepWith", "(JJI)V"},
    [UPCALL_KEPT] = {"kept", "(JZ)" OBJECT},
    [UPCALL_RELEASE] = {"release", "(J)J"},
    [UPCALL_RELEASE_OWNER] = {"releaseOwner", "(J)V"},
    [UPCALL_RUN_HOST] = {"runHost", "(J)J"},
    [UPCALL_RUN_DESTRUCTOR] = {"runDestructor", "(J)J"},
    [UPCALL_RUN_STREAM] = {"runStream", "(JJJI)J"},
    [UPCALL_RUN_LOG] = {"runLog", "(JI[B)J"},
    [UPCALL_RUN_NOTIFICATION] = {"runNotification", "(JIJJJ)J"},
    [UPCALL_RUN_FLOW] = {"runFlow", "(J)J"},
    [UPCALL_RUN_OCCUPANCY] = {"runOccupancy", "(" OBJECT "I)J"},
};

Java java;

// Weak, so that the library does not keep its class loader alive.
static jclass weak_class(JNIEnv *env, const char *name) {
  jclass local = (*env)->FindClass(env, name);
  if (!local) return NULL;
  jclass weak = (*env)->NewWeakGlobalRef(env, local);
  (*env)->DeleteLocalRef(env, local);
  return weak;
}

static bool field(JNIEnv *env, const char *name, const char *signature, jfieldID *id) {
  *id = (*env)->GetFieldID(env, java.pointer, name, signature);
  return *id != NULL;
}

bool java_load(JavaVM *vm, JNIEnv *env) {
  java.vm = vm;
  java.pointer = weak_class(env, "jcuda/Pointer");
  java.upcalls = java.pointer ? weak_class(env, "cu4j/internal/Upcalls") : NULL;
  if (!java.upcalls) return false;
  for (int i = 0; i < UPCALL_COUNT; i++) {
    java.methods[i] =
        (*env)->GetStaticMethodID(env, java.upcalls, upcalls[i].name, upcalls[i].signature);
    if (!java.methods[i]) return false;
  }
  return field(env, "nativePointer", "J", &java.native_pointer) &&
         field(env, "record", "J", &java.record) &&
         field(env, "recordedAddress", "J", &java.recorded_address) &&
         field(env, "byteOffset", "J", &java.byte_offset) &&
         field(env, "buffer", "Ljava/nio/Buffer;", &java.buffer) &&
         field(env, "pointers", "[Ljcuda/NativePointerObject;", &java.pointers);
}

void java_unload(JNIEnv *env) {
  if (java.pointer) (*env)->DeleteWeakGlobalRef(env, java.pointer);
  if (java.upcalls) (*env)->DeleteWeakGlobalRef(env, java.upcalls);
  java = (Java){0};
}

void java_throw(JNIEnv *env, Throw as, const char *message) {
  static const char *const classes[] = {
      [THROW_NULL] = "java/lang/NullPointerException",
      [THROW_ARGUMENT] = "java/lang/IllegalArgumentException",
      [THROW_MEMORY] = "java/lang/OutOfMemoryError",
  };
  jclass type = (*env)->FindClass(env, classes[as]);
  if (type) (*env)->ThrowNew(env, type, message);
}

void java_void(Call *call, Upcall method, ...) {
  va_list arguments;
  va_start(arguments, method);
  (*call->env)->CallStaticVoidMethodV(call->env, java.upcalls, java.methods[method], arguments);
  va_end(arguments);
  call_check_java(call);
}

jlong java_long(Call *call, Upcall method, ...) {
  va_list arguments;
  va_start(arguments, method);
  jlong result =
      (*call->env)->CallStaticLongMethodV(call->env, java.upcalls, java.methods[method], arguments);
  va_end(arguments);
  return call_check_java(call) ? result : 0;
}

jobject java_object(Call *call, Upcall method, ...) {
  JNIEnv *env = call->env;
  va_list arguments;
  va_start(arguments, method);
  jobject result =
      (*env)->CallStaticObjectMethodV(env, java.upcalls, java.methods[method], arguments);
  va_end(arguments);
  return call_check_java(call) ? result : NULL;
}

jclass java_class(Call *call, const char *name, _Atomic(jclass) *cache) {
  jclass known = atomic_load(cache);
  if (known) return known;
  jclass found = weak_class(call->env, name);
  if (!call_check_java(call)) return NULL;
  if (atomic_compare_exchange_strong(cache, &known, found)) return found;
  (*call->env)->DeleteWeakGlobalRef(call->env, found);
  return known;
}

jobject java_new(Call *call, jclass type) {
  JNIEnv *env = call->env;
  jmethodID constructor = type ? (*env)->GetMethodID(env, type, "<init>", "()V") : NULL;
  jobject object = constructor ? (*env)->NewObject(env, type, constructor) : NULL;
  return call_check_java(call) ? object : NULL;
}

static jfieldID field_of(Call *call, jobject object, const char *name, const char *signature) {
  JNIEnv *env = call->env;
  jclass type = (*env)->GetObjectClass(env, object);
  jfieldID id = (*env)->GetFieldID(env, type, name, signature);
  (*env)->DeleteLocalRef(env, type);
  return call_check_java(call) ? id : NULL;
}

jobject java_get(Call *call, jobject object, const char *field, const char *signature) {
  jfieldID id = field_of(call, object, field, signature);
  return id ? (*call->env)->GetObjectField(call->env, object, id) : NULL;
}

void java_set(Call *call, jobject object, const char *field, const char *signature, jobject value) {
  jfieldID id = field_of(call, object, field, signature);
  if (id) (*call->env)->SetObjectField(call->env, object, id, value);
}

bool java_push(Call *call) {
  if ((*call->env)->PushLocalFrame(call->env, LOCAL_REFERENCES) == JNI_OK) return true;
  call_check_java(call);
  call_throw(call, THROW_MEMORY, "no memory for local references");
  return false;
}

jbyteArray java_bytes_of(Call *call, const void *bytes, size_t length) {
  JNIEnv *env = call->env;
  jsize size = length < INT32_MAX ? (jsize)length : INT32_MAX;
  jbyteArray array = (*env)->NewByteArray(env, size);
  if (array) (*env)->SetByteArrayRegion(env, array, 0, size, bytes);
  return call_check_java(call) ? array : NULL;
}

jbyteArray java_bytes(Call *call, const char *string) {
  return string ? java_bytes_of(call, string, strlen(string)) : NULL;
}

char *java_copy_bytes(Call *call, jbyteArray bytes, size_t *length) {
  if (!bytes) return NULL;
  JNIEnv *env = call->env;
  jsize size = (*env)->GetArrayLength(env, bytes);
  char *copy = call_allocate_raw(call, (size_t)size + 1, sizeof(uint64_t));
  if (!copy) return NULL;
  (*env)->GetByteArrayRegion(env, bytes, 0, size, (jbyte *)copy);
  copy[size] = '\0';
  *length = (size_t)size;
  return copy;
}

const char *java_text(Call *call, Upcall method, const char *argument) {
  if (!java_push(call)) return argument;
  size_t length = 0;
  jbyteArray bytes = java_bytes(call, argument);
  const char *text =
      bytes ? java_copy_bytes(call, java_object(call, method, bytes), &length) : NULL;
  java_pop(call);
  return text ? text : argument;
}
