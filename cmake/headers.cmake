# Finds the CUDA and JNI headers. Nothing links to CUDA or to the JVM, so the host's headers serve
# every target.
find_path(CU4J_CUDA_INCLUDE cudaTypedefs.h
  HINTS $ENV{CU4J_TOOLS}/cuda ${PROJECT_SOURCE_DIR}/build/tools/cuda ENV CUDA_HOME ENV CUDA_PATH
        /usr/local/cuda
  PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include
  NO_CMAKE_FIND_ROOT_PATH)
if(NOT CU4J_CUDA_INCLUDE)
  message(FATAL_ERROR "No CUDA headers. Run ./dev build, which fetches them, or set CU4J_CUDA_INCLUDE.")
endif()
file(STRINGS ${CU4J_CUDA_INCLUDE}/cuda.h version REGEX "^#define CUDA_VERSION ")
if(NOT version MATCHES " 13000$")
  message(FATAL_ERROR "The binding is generated from CUDA 13.0, and ${CU4J_CUDA_INCLUDE}/cuda.h has "
    "'${version}'. Run ./dev build, which fetches the right headers, or set CU4J_CUDA_INCLUDE.")
endif()

find_program(CU4J_JAVAC javac HINTS $ENV{JAVA_HOME}/bin REQUIRED NO_CMAKE_FIND_ROOT_PATH)
file(REAL_PATH ${CU4J_JAVAC} javac)
cmake_path(GET javac PARENT_PATH jdk_bin)
find_path(CU4J_JNI_INCLUDE jni.h HINTS ${jdk_bin}/../include REQUIRED NO_CMAKE_FIND_ROOT_PATH)

if(WIN32)
  set(jni_platform ${CMAKE_CURRENT_LIST_DIR}/windows)
else()
  set(jni_platform ${CU4J_JNI_INCLUDE}/linux)
endif()
include_directories(SYSTEM ${CU4J_CUDA_INCLUDE} ${CU4J_JNI_INCLUDE} ${jni_platform})
