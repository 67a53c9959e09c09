cmake_minimum_required(VERSION 3.20)
project(cu4j LANGUAGES C)

set(CU4J_SANITIZE "" CACHE STRING "Build under a sanitizer: address (with UBSan) or thread")
option(CU4J_TESTS "Build the C tests, the recording driver and the benchmarks' baseline" ON)
option(CU4J_WERROR "Treat warnings as errors" ON)

include(GNUInstallDirs)
include(cmake/headers.cmake)
include(cmake/flags.cmake)

include_directories(native/core native/generated)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/core/*.c native/generated/*.c)
set(shipped)
# ThreadSanitizer cannot run inside a JVM, so it has no use for the JNI library.
if(NOT CU4J_SANITIZE STREQUAL "thread")
  add_library(cu4j SHARED ${sources})
  list(APPEND shipped cu4j)
endif()
add_subdirectory(native/simulator)
list(APPEND shipped cu4j-simulator)
if(CU4J_SANITIZE)
  target_compile_options(cu4j-simulator-ptx PRIVATE -O1)
endif()

# Maven packs this folder into the jar.
set(resources ${PROJECT_BINARY_DIR}/resources/cu4j/natives/${CU4J_PLATFORM})
file(MAKE_DIRECTORY ${resources})
foreach(library ${shipped})
  if(NOT WIN32 AND NOT CU4J_SANITIZE)
    # Workers and callbacks may outlive the class loader, and a symbol that glibc lacks must not link.
    target_link_options(${library} PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
  endif()
  add_custom_target(pack-${library} ALL
    ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:${library}> ${resources})
  add_dependencies(pack-${library} ${library})
  install(TARGETS ${library} LIBRARY RUNTIME)
endforeach()

if(CU4J_TESTS)
  enable_testing()
  set(lists tests/native/CMakeLists.txt)
  if(NOT CU4J_SANITIZE)
    list(APPEND lists tests/recording/CMakeLists.txt bench/CMakeLists.txt)
  endif()
  file(GLOB lists CONFIGURE_DEPENDS ${lists})
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endif()
