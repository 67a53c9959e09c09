#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// As in the transfer engine.
enum { THREADS = 16, GRAIN = 256 << 10, RING_BYTES = 32 << 20 };

typedef struct {
  uint8_t *pages;
  size_t bytes;
  bool to_file;
  atomic_size_t next;
} Copy;

static FILE *file;
static uint8_t ring[RING_BYTES];

static void *copy_grains(void *argument) {
  Copy *copy = argument;
  for (size_t at; (at = atomic_fetch_add(&copy->next, GRAIN)) < copy->bytes;) {
    uint8_t *staged = ring + (at % RING_BYTES);
    uint8_t *mapped = copy->pages + at;
    memcpy(copy->to_file ? mapped : staged, copy->to_file ? staged : mapped, GRAIN);
  }
  return NULL;
}

// The size is a multiple of GRAIN.
static void copy_mapped(size_t bytes, bool to_file) {
  Copy copy = {.bytes = bytes, .to_file = to_file};
  copy.pages =
      mmap(NULL, bytes, PROT_READ | (to_file ? PROT_WRITE : 0), MAP_SHARED, fileno(file), 0);
  if (copy.pages == MAP_FAILED) fail("mapping a file", errno);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) CHECKED(pthread_create(&threads[i], NULL, copy_grains, &copy));
  for (int i = 0; i < THREADS; i++) CHECKED(pthread_join(threads[i], NULL));
  CHECKED(munmap(copy.pages, bytes));
}

static void read_file(Trial *trial) { copy_mapped(trial->bytes, false); }

// Over the old contents, as cu4j writes.
static void write_file(Trial *trial) {
  CHECKED(posix_fallocate(fileno(file), 0, (off_t)trial->bytes));
  copy_mapped(trial->bytes, true);
}

static void make_file(Trial *trial) {
  file = tmpfile();
  if (!file) fail("making a file", errno);
  memset(ring, 1, sizeof ring);
  write_file(trial);
}

static void remove_file(Trial *trial) {
  (void)trial;
  CHECKED(fclose(file));
}

const Work file_works[] = {
    {"readFile", make_file, read_file, remove_file},
    {"writeFile", make_file, write_file, remove_file},
    {NULL, NULL, NULL, NULL},
};
