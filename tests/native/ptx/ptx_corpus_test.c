// The fuzzer's seeds must load, and neither they nor their cut-off forms may harm the host.
#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void replay(const char *path) {
  uint8_t *text;
  size_t size;
  char reason[256];
  CHECK_EQUAL(OS_FILE_READ, os_file_read(path, 1 << 20, &text, &size, reason, sizeof reason));
  PtxLoadProblem problem;
  PtxModule *module = ptx_parse((const char *)text, size, &problem);
  if (!module) CHECK_CONTAINS(problem.message, path);
  ptx_free(module);
  for (; size > 0; size--) {
    uint8_t *exact = malloc(size);  // so that ASan sees a read past the end
    CHECK(exact != NULL);
    memcpy(exact, text, size);
    LLVMFuzzerTestOneInput(exact, size);
    free(exact);
  }
  free(text);
}

int main(void) {
  const char *const paths[] = {CORPUS};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) replay(paths[i]);
  return 0;
}
