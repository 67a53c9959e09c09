// Answers a script of runtime calls with NVIDIA's libcudart; RuntimeDifferentialTest then puts the
// same script to jcuda.runtime. record.sh runs this, and ScriptRunner.java describes the language.
#define _GNU_SOURCE
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 24, MAX_VARIABLES = 64, HOST_BYTES = 8192 };

// Every argument travels as a 64-bit word, which the x86-64 and AArch64 conventions allow.
typedef int64_t Word;
typedef int (*Function)(Word, Word, Word, Word, Word, Word, Word, Word, Word);

typedef struct {
  const char *type;
  const char *name;
  size_t offset;
  size_t size;
} Field;

#define RENAMED(type, name, path) \
  {#type, name, offsetof(struct type, path), sizeof(((struct type *)0)->path)},
#define FIELD(type, path) RENAMED(type, #path, path)
static const Field FIELDS[] = {
#include "fields.def"
};

typedef struct {
  char name[32];
  char type[32];
  Word value;
} Variable;

static Variable variables[MAX_VARIABLES];
static uint8_t in[HOST_BYTES];
static uint8_t out[HOST_BYTES];
static _Alignas(4096) uint8_t direct[HOST_BYTES];

static _Noreturn void give_up(const char *what) {
  (void)fprintf(stderr, "oracle: cannot make sense of %s\n", what);
  exit(2);
}

static Variable *variable(const char *name) {
  size_t length = strcspn(name, "+");
  for (Variable *found = variables; found < variables + MAX_VARIABLES; found++) {
    if (!found->name[0]) (void)snprintf(found->name, sizeof found->name, "%.*s", (int)length, name);
    if (strlen(found->name) == length && strncmp(found->name, name, length) == 0) return found;
  }
  give_up(name);
}

static Word value_of(const char *word) {
  if (*word == '&') return (Word)&variable(word + 1)->value;
  if (*word == '-' || (*word >= '0' && *word <= '9')) return strtoll(word, NULL, 0);
  const char *offset = strchr(word, '+');
  return variable(word)->value + (offset ? strtoll(offset, NULL, 0) : 0);
}

static void *field_of(const Variable *owner, const char *name, size_t *size) {
  for (size_t i = 0; i < sizeof FIELDS / sizeof *FIELDS; i++) {
    if (strcmp(FIELDS[i].type, owner->type) != 0 || strcmp(FIELDS[i].name, name) != 0) continue;
    *size = FIELDS[i].size;
    return (char *)owner->value + FIELDS[i].offset;
  }
  give_up(name);
}

static Word read_field(const Variable *owner, const char *name) {
  size_t size;
  const void *place = field_of(owner, name, &size);
  return size == 4 ? *(const int32_t *)place : *(const Word *)place;
}

static void set_fields(const Variable *owner, char **assignments) {
  for (; *assignments; assignments++) {
    const char *name = strsep(assignments, "=");
    Word value = value_of(*assignments);
    size_t size;
    void *place = field_of(owner, name, &size);
    memcpy(place, &value, size);
  }
}

static void show_fields(const Variable *owner, char **names) {
  for (; *names; names++) {
    Word value = read_field(owner, strsep(names, "="));
    printf(" %lld", (long long)(*names ? value == value_of(*names) : value));
  }
}

static void *struct_at(Word address) {
  if (!address) give_up("a null struct");
  return (void *)address;
}

#define EXTENT(address) (*(struct cudaExtent *)struct_at(address))

// These take a struct by value, or have changed since JCuda's signature.
static int call_special(const char *name, const Word *a, bool *done) {
  *done = true;
  if (!strcmp(name, "cudaMalloc3D")) return cudaMalloc3D((void *)a[0], EXTENT(a[1]));
  if (!strcmp(name, "cudaMemset3D"))
    return cudaMemset3D(*(struct cudaPitchedPtr *)struct_at(a[0]), a[1], EXTENT(a[2]));
  if (!strcmp(name, "cudaMalloc3DArray"))
    return cudaMalloc3DArray((void *)a[0], (void *)a[1], EXTENT(a[2]), a[3]);
  if (!strcmp(name, "cudaMallocMipmappedArray")) {
    return cudaMallocMipmappedArray((void *)a[0], (void *)a[1], EXTENT(a[2]), a[3], a[4]);
  }
  bool advise = !strcmp(name, "cudaMemAdvise");
  int device = (int)a[advise ? 3 : 2];
  struct cudaMemLocation location = {
      device == -1 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
  if (advise) return cudaMemAdvise((void *)a[0], a[1], a[2], location);
  if (!strcmp(name, "cudaMemPrefetchAsync"))
    return cudaMemPrefetchAsync((void *)a[0], a[1], location, 0, (void *)a[3]);
  *done = false;
  return 0;
}

static void *symbol(const char *name) {
  char versioned[80];
  (void)snprintf(versioned, sizeof versioned, "%s_v2", name);
  void *found = dlsym(RTLD_DEFAULT, versioned);
  if (!found) found = dlsym(RTLD_DEFAULT, name);
  if (!found) give_up(name);
  return found;
}

static void *call(void *argument) {
  char **words = argument;
  Word a[MAX_WORDS] = {0};
  Word results[MAX_WORDS] = {0};
  for (int i = 0; words[i + 1]; i++) {
    a[i] = strchr("?_", *words[i + 1]) ? (Word)&results[i] : value_of(words[i + 1]);
  }
  bool done;
  int code = call_special(words[0], a, &done);
  if (!done)
    code = ((Function)symbol(words[0]))(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
  printf(" %d", code);
  for (int i = 0; words[i + 1] && code == 0; i++) {
    if (*words[i + 1] == '?') printf(" %d", (int)results[i]);
  }
  return NULL;
}

static void launch_faulting_kernel(void) {
  CUmodule module;
  CUfunction function;
  if (cuModuleLoadData(&module,
                       ".version 7.0\n.target sm_75\n.address_size 64\n.entry k() { trap; }") ||
      cuModuleGetFunction(&function, module, "k") ||
      cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL)) {
    give_up("fault");
  }
}

static void run(char **words) {
  if (!strcmp(words[0], "new")) {
    Variable *made = variable(words[1]);
    (void)snprintf(made->type, sizeof made->type, "%s", words[2]);
    made->value = (Word)calloc(1, 4096);
    set_fields(made, words + 3);
  } else if (!strcmp(words[0], "set")) {
    set_fields(variable(words[1]), words + 2);
  } else if (!strcmp(words[0], "show")) {
    show_fields(variable(words[1]), words + 2);
  } else if (!strcmp(words[0], "same")) {
    printf(" %d", value_of(words[1]) == value_of(words[2]));
  } else if (!strcmp(words[0], "attribute")) {
    int expected = -1;
    (void)cuDeviceGetAttribute(&expected, (CUdevice_attribute)value_of(words[3]), 0);
    printf(" %d", read_field(variable(words[1]), words[2]) == expected);
  } else if (!strcmp(words[0], "hash")) {
    uint32_t hash = 0;
    for (int i = 0; i < HOST_BYTES; i++) hash = hash * 31 + out[i];
    printf(" %d", (int32_t)hash);
    memset(out, 0, sizeof out);
  } else if (!strcmp(words[0], "cudaGetErrorName")) {
    printf(" %s", cudaGetErrorName((cudaError_t)value_of(words[1])));
  } else if (!strcmp(words[0], "fault")) {
    launch_faulting_kernel();
  } else if (!strcmp(words[0], "thread")) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, call, words + 1) || pthread_join(thread, NULL))
      give_up("thread");
  } else {
    call(words);
  }
}

int main(void) {
  for (int i = 0; i < HOST_BYTES; i++) in[i] = (uint8_t)(i * 7 + i / 256);
  variable("in")->value = (Word)in;
  variable("out")->value = (Word)out;
  variable("direct")->value = (Word)direct;
  char line[512];
  while (fgets(line, sizeof line, stdin)) {
    line[strcspn(line, "\n")] = '\0';
    char *old_answer = strstr(line, " =>");
    if (old_answer) *old_answer = '\0';
    bool command = line[0] != '\0' && line[0] != '#';
    printf("%s%s", line, command ? " =>" : "");
    (void)fflush(stdout);
    char *words[MAX_WORDS] = {0};
    char *rest = line;
    for (int i = 0; command && rest && i < MAX_WORDS - 1; i++) words[i] = strsep(&rest, " ");
    if (command) run(words);
    printf("\n");
  }
  return 0;
}
