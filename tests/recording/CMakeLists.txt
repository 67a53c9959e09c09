# One library that stands in for the driver, NVRTC and cuBLAS in the tests tagged `recording`.
if(WIN32)
  return()
endif()

file(GLOB generated CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/generated/recording/*.c)
add_library(cu4j-recording SHARED recorder.c ${generated})
target_include_directories(cu4j-recording PRIVATE .)
target_compile_options(cu4j-recording PRIVATE -O0 -Wno-deprecated-declarations)
