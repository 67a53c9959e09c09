#include "java.h"

#include <string.h>

#define OBJECT "Ljava/lang/Object;"

enum { LOCAL_REFERENCES = 16 };

Upcall upcalls[] = {
    [UPCALL_FAILED] = {.name = "failed", .signature = "(I[B[B[B[B)V"},
    [UPCALL_ENCODE] = {.name = "encode", .signature = "(Ljava/lang/String;)[B"},
    [UPCALL_DECODE] = {.name = "decode", .signature = "([B)Ljava/lang/String;"},
    [UPCALL_STORAGE] = {.name = "storage", .signature = "(Ljcuda/Pointer;)" OBJECT},
    [UPCALL_SHAPE] = {.name = "shape", .signature = "(Ljcuda/Pointer;)J"},
    [UPCALL_ADDRESS] = {.name = "address", .signature = "(Ljcuda/Pointer;)J"},
    [UPCALL_NATIVE_ADDRESS] = {.name = "nativeAddress", .signature = "(Ljcuda/Pointer;[B[B)J"},
    [UPCALL_READ_TABLE] = {.name = "readTable", .signature = "(" OBJECT "[B[B)[J"},
    [UPCALL_WRITE_TABLE] = {.name = "writeTable", .signature = "(" OBJECT "[J)V"},
    [UPCALL_KEEP] = {.name = "keep", .signature = "(" OBJECT OBJECT ")J"},
    [UPCALL_KEEP_WITH] = {.name = "keepWith", .signature = "(JJI)V"},
    [UPCALL_KEPT] = {.name = "kept", .signature = "(JZ)" OBJECT},
    [UPCALL_SHARE] = {.name = "share", .signature = "(J)J"},
    [UPCALL_RELEASE] = {.name = "release", .signature = "(J)J"},
    [UPCALL_RELEASE_OWNER] = {.name = "releaseOwner", .signature = "(J)V"},
    {.name = NULL},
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

bool java_bind_natives(JNIEnv *env, jclass type, const Native *natives) {
  for (; natives->name; natives++) {
    JNINativeMethod method = {(char *)natives->name, (char *)natives->signature, natives->function};
    if ((*env)->RegisterNatives(env, type, &method, 1) != JNI_OK) return false;
  }
  return true;
}

bool java_bind_upcalls(JNIEnv *env, jclass type, Upcall *table) {
  jclass weak = (*env)->NewWeakGlobalRef(env, type);
  for (; weak && table->name; table++) {
    table->type = weak;
    table->method = (*env)->GetStaticMethodID(env, type, table->name, table->signature);
    if (!table->method) return false;
  }
  return weak != NULL;
}

bool java_load(JavaVM *vm, JNIEnv *env) {
  java.vm = vm;
  java.pointer = weak_class(env, "jcuda/Pointer");
  jclass callee = java.pointer ? (*env)->FindClass(env, "cu4j/internal/memory/Upcalls") : NULL;
  return callee && java_bind_upcalls(env, callee, upcalls) &&
         field(env, "nativePointer", "J", &java.native_pointer) &&
         field(env, "record", "J", &java.record) &&
         field(env, "recordedAddress", "J", &java.recorded_address) &&
         field(env, "byteOffset", "J", &java.byte_offset) &&
         field(env, "buffer", "Ljava/nio/Buffer;", &java.buffer) &&
         field(env, "pointers", "[Ljcuda/NativePointerObject;", &java.pointers);
}

void java_unload(JNIEnv *env) {
  if (java.pointer) (*env)->DeleteWeakGlobalRef(env, java.pointer);
  if (upcalls->type) (*env)->DeleteWeakGlobalRef(env, upcalls->type);
  upcalls->type = NULL;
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

void java_void(Call *call, const Upcall *upcall, ...) {
  va_list arguments;
  va_start(arguments, upcall);
  (*call->env)->CallStaticVoidMethodV(call->env, upcall->type, upcall->method, arguments);
  va_end(arguments);
  call_check_java(call);
}

jlong java_long(Call *call, const Upcall *upcall, ...) {
  va_list arguments;
  va_start(arguments, upcall);
  jlong result =
      (*call->env)->CallStaticLongMethodV(call->env, upcall->type, upcall->method, arguments);
  va_end(arguments);
  return call_check_java(call) ? result : 0;
}

jobject java_object(Call *call, const Upcall *upcall, ...) {
  JNIEnv *env = call->env;
  va_list arguments;
  va_start(arguments, upcall);
  jobject result = (*env)->CallStaticObjectMethodV(env, upcall->type, upcall->method, arguments);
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

const char *java_text(Call *call, const Upcall *upcall, const char *argument) {
  if (!java_push(call)) return argument;
  size_t length = 0;
  jbyteArray bytes = java_bytes(call, argument);
  const char *text =
      bytes ? java_copy_bytes(call, java_object(call, upcall, bytes), &length) : NULL;
  java_pop(call);
  return text ? text : argument;
}
