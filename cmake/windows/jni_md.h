// What jni.h needs to know about 64-bit Windows, so that a Linux JDK can cross-compile for it.
#ifndef CU4J_JNI_MD_H
#define CU4J_JNI_MD_H

#include <stdint.h>

#define JNIEXPORT __declspec(dllexport)
#define JNIIMPORT __declspec(dllimport)
#define JNICALL

typedef int8_t jbyte;
typedef int32_t jint;
typedef int64_t jlong;

#endif
