// Starts the library, and lets Java open CUDA's.
#include "natives.h"

#include <string.h>

#include "heap_array.h"
#include "java.h"
#include "launch.h"
#include "os.h"

enum { LONGEST_TEXT = 8192 };

static bool bind_table(JNIEnv *env, jclass type, const Native *natives) {
  for (; natives->name; natives++) {
    JNINativeMethod method = {(char *)natives->name, (char *)natives->signature, natives->function};
    if ((*env)->RegisterNatives(env, type, &method, 1) != JNI_OK) return false;
  }
  return true;
}

static void bind_library(JNIEnv *env, UNUSED jclass cls, jclass type, jint library) {
  for (const NativeGroup *group = native_groups; group->natives; group++) {
    if ((jint)group->library == library && !bind_table(env, type, group->natives)) return;
  }
}

// Under -Xcheck:jni each entry to a critical section gets its own copy of the array. Errs towards
// yes, which only costs some speed.
static bool critical_sections_copy(JNIEnv *env) {
  jbyteArray array = (*env)->NewByteArray(env, 1);
  void *outer = array ? (*env)->GetPrimitiveArrayCritical(env, array, NULL) : NULL;
  if (!outer) return true;
  void *inner = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  bool copies = inner != outer;
  if (inner) (*env)->ReleasePrimitiveArrayCritical(env, array, inner, JNI_ABORT);
  (*env)->ReleasePrimitiveArrayCritical(env, array, outer, JNI_ABORT);
  return copies;
}

static void configure(JNIEnv *env, UNUSED jclass cls, jint threads, jboolean sync) {
  heap_array_configure(java.vm, threads, critical_sections_copy(env));
  launch_synchronously = sync;
}

static void read_text(JNIEnv *env, jbyteArray bytes, char text[LONGEST_TEXT]) {
  jsize length = (*env)->GetArrayLength(env, bytes);
  if (length >= LONGEST_TEXT) length = LONGEST_TEXT - 1;
  (*env)->GetByteArrayRegion(env, bytes, 0, length, (jbyte *)text);
  text[length] = '\0';
}

static jbyteArray new_text(JNIEnv *env, const char *text) {
  jsize length = (jsize)strlen(text);
  jbyteArray bytes = (*env)->NewByteArray(env, length);
  if (bytes) (*env)->SetByteArrayRegion(env, bytes, 0, length, (const jbyte *)text);
  return bytes;
}

// A negative library is one that only has to be loaded.
static jbyteArray open_library(JNIEnv *env, UNUSED jclass cls, jint library, jbyteArray bytes) {
  char path[LONGEST_TEXT];
  char problem[LONGEST_TEXT] = "";
  read_text(env, bytes, path);
  bool opened = library < 0 ? os_library_open(path, problem, sizeof problem) != NULL
                            : symbols_open((Library)library, path, problem, sizeof problem);
  return opened ? NULL : new_text(env, problem);
}

static void set_missing(JNIEnv *env, UNUSED jclass cls, jint library, jbyteArray bytes) {
  char reason[LONGEST_TEXT];
  read_text(env, bytes, reason);
  symbols_set_missing((Library)library, reason);
}

static void configure_simulator(UNUSED JNIEnv *env, UNUSED jclass cls, jint devices) {
  void (*set)(int) = (void (*)(int))symbols_export(LIBRARY_DRIVER, "cu4jSimulatorConfigure");
  if (set) set(devices);
}

static jbyteArray nvrtc_error(JNIEnv *env, UNUSED jclass cls, jint result) {
  if (!symbol_exists(FN_nvrtcGetErrorString)) return NULL;
  const char *name = DRIVER(nvrtcGetErrorString)((nvrtcResult)result);
  return name ? new_text(env, name) : NULL;
}

const Native natives_of_libraries[] = {
    {"bind", "(Ljava/lang/Class;I)V", (void *)bind_library},
    {"configure", "(IZ)V", (void *)configure},
    {"open", "(I[B)[B", (void *)open_library},
    {"setMissing", "(I[B)V", (void *)set_missing},
    {"configureSimulator", "(I)V", (void *)configure_simulator},
    {"nvrtcError", "(I)[B", (void *)nvrtc_error},
    {NULL, NULL, NULL},
};

// It touches no class whose initialiser loads this library, or two threads could wait for each
// other.
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, UNUSED void *reserved) {
  JNIEnv *env = NULL;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  jclass core = java_load(vm, env) ? (*env)->FindClass(env, "cu4j/internal/Core") : NULL;
  if (core && bind_table(env, core, natives_of_libraries) &&
      bind_table(env, core, natives_of_handles)) {
    return JNI_VERSION_1_8;
  }
  java_unload(env);
  return JNI_ERR;
}
