// The Java classes and members that C knows, and the calls into cu4j.internal.Upcalls.
#ifndef CU4J_JAVA_H
#define CU4J_JAVA_H

#include "call.h"

typedef enum {
  UPCALL_FAILED,
  UPCALL_ENCODE,
  UPCALL_DECODE,
  UPCALL_NO_CONTEXT,
  UPCALL_READABLE,
  UPCALL_ABSOLUTE,
  UPCALL_IMAGE,
  UPCALL_STORAGE,
  UPCALL_SHAPE,
  UPCALL_ADDRESS,
  UPCALL_NATIVE_ADDRESS,
  UPCALL_READ_TABLE,
  UPCALL_WRITE_TABLE,
  UPCALL_PACK,
  UPCALL_UNPACK,
  UPCALL_KEEP,
  UPCALL_KEEP_WITH,
  UPCALL_KEPT,
  UPCALL_RELEASE,
  UPCALL_RELEASE_OWNER,
  UPCALL_RUN_HOST,
  UPCALL_RUN_DESTRUCTOR,
  UPCALL_RUN_STREAM,
  UPCALL_RUN_LOG,
  UPCALL_RUN_NOTIFICATION,
  UPCALL_RUN_FLOW,
  UPCALL_RUN_OCCUPANCY,
  UPCALL_COUNT
} Upcall;

typedef struct {
  JavaVM *vm;
  jclass upcalls;
  jmethodID methods[UPCALL_COUNT];
  jclass pointer;
  jfieldID native_pointer;
  jfieldID record;
  jfieldID recorded_address;
  jfieldID byte_offset;
  jfieldID buffer;
  jfieldID pointers;
} Java;

extern Java java;

bool java_load(JavaVM *vm, JNIEnv *env);
void java_unload(JNIEnv *env);
void java_throw(JNIEnv *env, Throw as, const char *message);

// Whatever Java throws moves into the call, and these then give 0 or NULL.
void java_void(Call *call, Upcall method, ...);
jlong java_long(Call *call, Upcall method, ...);
jobject java_object(Call *call, Upcall method, ...);
// A global reference, looked up once.
jclass java_class(Call *call, const char *name, _Atomic(jclass) *cache);
jobject java_new(Call *call, jclass type);
// A field that a struct's hook handles itself.
jobject java_get(Call *call, jobject object, const char *field, const char *signature);
void java_set(Call *call, jobject object, const char *field, const char *signature, jobject value);

// Brackets work that makes local references. False after throwing.
bool java_push(Call *call);
static inline void java_pop(Call *call) { (*call->env)->PopLocalFrame(call->env, NULL); }

// A string's UTF-8 bytes, since JNI's own strings are modified UTF-8. NULL for NULL.
jbyteArray java_bytes(Call *call, const char *string);
jbyteArray java_bytes_of(Call *call, const void *bytes, size_t length);
// A copy that lasts for the call, with a NUL after `*length` bytes.
char *java_copy_bytes(Call *call, jbyteArray bytes, size_t *length);
// Has Java turn one string into another; the argument itself where that fails.
const char *java_text(Call *call, Upcall method, const char *argument);

#endif
