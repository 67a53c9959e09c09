# Libraries that the JUnit tests in cu4j.tests.loading load.
if(CU4J_SANITIZE OR WIN32)
  return()
endif()

add_library(cu4j-ailing-driver SHARED ailing_driver.c)
add_library(cu4j-foreign SHARED foreign.c)

# Like cuBLAS, the second needs the first by a name that is not on the loader's path.
add_library(cu4j-fake-cublaslt SHARED fake_cublas.c)
add_library(cu4j-fake-cublas SHARED fake_cublas.c)
target_compile_definitions(cu4j-fake-cublaslt PRIVATE COMPANION)
target_link_libraries(cu4j-fake-cublas PRIVATE cu4j-fake-cublaslt)
set_target_properties(cu4j-fake-cublas PROPERTIES SKIP_BUILD_RPATH ON)
