// Stands in for the natives of JCufft and its kin, which use Pointer's private fields directly.
#include <jni.h>
#include <stddef.h>

static jfieldID native_pointer, byte_offset, buffer, pointers;

// NOLINTBEGIN(readability-identifier-naming): JNI's names
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
  (void)reserved;
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  jclass base = (*env)->FindClass(env, "jcuda/NativePointerObject");
  jclass pointer = base ? (*env)->FindClass(env, "jcuda/Pointer") : NULL;
  if (pointer) native_pointer = (*env)->GetFieldID(env, base, "nativePointer", "J");
  if (native_pointer) byte_offset = (*env)->GetFieldID(env, pointer, "byteOffset", "J");
  if (byte_offset) buffer = (*env)->GetFieldID(env, pointer, "buffer", "Ljava/nio/Buffer;");
  if (buffer) {
    pointers = (*env)->GetFieldID(env, pointer, "pointers", "[Ljcuda/NativePointerObject;");
  }
  return pointers ? JNI_VERSION_1_8 : JNI_ERR;
}

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_cu4j_tests_loading_ForeignJarTest_##name

NATIVE(jlong, address)(JNIEnv *env, jclass cls, jobject pointer) {
  (void)cls;
  return (*env)->GetLongField(env, pointer, native_pointer) +
         (*env)->GetLongField(env, pointer, byte_offset);
}

NATIVE(jobject, buffer)(JNIEnv *env, jclass cls, jobject pointer) {
  (void)cls;
  return (*env)->GetObjectField(env, pointer, buffer);
}

NATIVE(jobject, pointers)(JNIEnv *env, jclass cls, jobject pointer) {
  (void)cls;
  return (*env)->GetObjectField(env, pointer, pointers);
}

NATIVE(void, write)
(JNIEnv *env, jclass cls, jobject pointer, jlong address, jlong offset, jobject new_buffer,
 jobject new_pointers) {
  (void)cls;
  (*env)->SetLongField(env, pointer, native_pointer, address);
  (*env)->SetLongField(env, pointer, byte_offset, offset);
  (*env)->SetObjectField(env, pointer, buffer, new_buffer);
  (*env)->SetObjectField(env, pointer, pointers, new_pointers);
}
// NOLINTEND(readability-identifier-naming)
