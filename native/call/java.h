// The Java classes and members that C knows, and the calls into Java.
#ifndef CU4J_JAVA_H
#define CU4J_JAVA_H

#include "call.h"

// The methods of Java's Upcalls. A library has a table of its own for more.
enum {
  UPCALL_FAILED,
  UPCALL_ENCODE,
  UPCALL_DECODE,
  UPCALL_STORAGE,
  UPCALL_SHAPE,
  UPCALL_ADDRESS,
  UPCALL_NATIVE_ADDRESS,
  UPCALL_READ_TABLE,
  UPCALL_WRITE_TABLE,
  UPCALL_KEEP,
  UPCALL_KEEP_WITH,
  UPCALL_KEPT,
  UPCALL_SHARE,
  UPCALL_RELEASE,
  UPCALL_RELEASE_OWNER,
};
extern Upcall upcalls[];

typedef struct {
  JavaVM *vm;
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
// These two leave an exception pending when they give false.
bool java_bind_natives(JNIEnv *env, jclass type, const Native *natives);
bool java_bind_upcalls(JNIEnv *env, jclass type, Upcall *table);
void java_throw(JNIEnv *env, Throw as, const char *message);

// Whatever Java throws moves into the call, and these then give 0 or NULL.
void java_void(Call *call, const Upcall *upcall, ...);
jlong java_long(Call *call, const Upcall *upcall, ...);
jobject java_object(Call *call, const Upcall *upcall, ...);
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
const char *java_text(Call *call, const Upcall *upcall, const char *argument);

#endif
