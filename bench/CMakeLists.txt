# The benchmarks' yardsticks: a plain C program, and JNI calls with nothing around them.
if(WIN32)
  return()
endif()
add_executable(cu4j-baseline native/baseline.c native/works.c native/growth.c native/loops.c
  native/decoder.c native/files.c native/library_works.c native/driver.c)
add_library(cu4j-bare-jni SHARED native/bare_jni.c native/library_works.c native/driver.c)
