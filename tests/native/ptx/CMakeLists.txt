foreach(name ptx_load_test ptx_fault_test ptx_run_test)
  cu4j_native_test(${name} ${name}.c rig.c $<TARGET_OBJECTS:cu4j-simulator-ptx>)
endforeach()

# Replays the corpus, and every cut-off form of it. fuzz.sh searches for new inputs.
cu4j_native_test(ptx_corpus_test ptx_corpus_test.c ptx_fuzzer.c rig.c
  $<TARGET_OBJECTS:cu4j-simulator-ptx>)
file(GLOB corpus CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} corpus/*.ptx)
list(JOIN corpus "\",\"" quoted)
target_compile_definitions(ptx_corpus_test PRIVATE CORPUS="${quoted}")
