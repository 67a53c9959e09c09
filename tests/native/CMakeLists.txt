# The C unit tests. This folder is a project of its own, so that each sanitizer gets a build tree:
#   cmake -S tests/native -B build/native-tests/thread -DCU4J_SANITIZE=thread
#   cmake --build build/native-tests/thread && ctest --test-dir build/native-tests/thread
#
# To add a test, drop in NAME_test.c, here or in a folder. It is linked with the os module, and lines
# of these forms in the file ask for more:
#   // test sources: native/core/transfer*.c     (globs, from the repository's root)
#   // test libraries: cu4j-simulator            (CMake targets)
# A folder with a CMakeLists.txt is left to that file, which can call cu4j_native_test.
cmake_minimum_required(VERSION 3.20)
project(cu4j-native-tests C)
enable_testing()

get_filename_component(CU4J_ROOT "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
set(CU4J_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as thread or address,undefined")
set(CU4J_CUDA_INCLUDE "/usr/local/cuda/include" CACHE PATH "The folder that holds cuda.h")

set(CMAKE_C_STANDARD 11)
add_compile_options(-O1 -g -Wall -Wextra -Werror)
if(CU4J_SANITIZE)
  add_compile_options(-fsanitize=${CU4J_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CU4J_SANITIZE})
endif()
find_package(Threads REQUIRED)

if(NOT TARGET cu4j-simulator AND EXISTS "${CU4J_ROOT}/native/simulator/CMakeLists.txt")
  add_subdirectory("${CU4J_ROOT}/native/simulator" simulator-library EXCLUDE_FROM_ALL)
endif()

# cu4j_native_test(NAME SOURCE...) builds a program and has ctest run it in the repository's root.
function(cu4j_native_test name)
  file(GLOB os_sources CONFIGURE_DEPENDS "${CU4J_ROOT}/native/core/os*.c")
  add_executable(${name} ${ARGN} ${os_sources})
  target_include_directories(
    ${name} PRIVATE "${CU4J_ROOT}/tests/native" "${CU4J_ROOT}/native/core"
                    "${CU4J_ROOT}/native/generated" "${CU4J_ROOT}/native/simulator")
  target_include_directories(${name} SYSTEM PRIVATE "${CU4J_CUDA_INCLUDE}")
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${CU4J_ROOT}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

function(read_requests file kind result)
  file(STRINGS "${file}" lines REGEX "^// test ${kind}:")
  string(REPLACE "// test ${kind}:" "" lines "${lines}")
  string(REGEX MATCHALL "[^ ;]+" words "${lines}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()

function(add_tests_in folder)
  file(GLOB tests CONFIGURE_DEPENDS "${folder}/*_test.c")
  foreach(test IN LISTS tests)
    get_filename_component(name "${test}" NAME_WE)
    read_requests("${test}" sources patterns)
    read_requests("${test}" libraries libraries)
    set(sources "")
    foreach(pattern IN LISTS patterns)
      file(GLOB matches CONFIGURE_DEPENDS "${CU4J_ROOT}/${pattern}")
      if(NOT matches)
        message(FATAL_ERROR "${test} asks for ${pattern}, which matches no file")
      endif()
      list(APPEND sources ${matches})
    endforeach()
    cu4j_native_test(${name} "${test}" ${sources})
    target_link_libraries(${name} PRIVATE ${libraries})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${test}")
  endforeach()
endfunction()

add_tests_in("${CMAKE_CURRENT_SOURCE_DIR}")
file(GLOB entries CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*")
foreach(entry IN LISTS entries)
  if(EXISTS "${entry}/CMakeLists.txt")
    add_subdirectory("${entry}")
  elseif(IS_DIRECTORY "${entry}")
    add_tests_in("${entry}")
  endif()
endforeach()
