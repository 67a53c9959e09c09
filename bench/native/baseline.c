// The plain C program that cu4j is measured against. It answers the requests of cu4j.bench.Main,
// whose class Contestant describes them.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "works.h"

#define MAX_THREADS 16
#define MAX_SAMPLES 65536

typedef struct {
  Trial trial;
  size_t count;
  double samples[MAX_SAMPLES];
} Runner;

static Runner runners[MAX_THREADS];
static const Work *work;
static double warm_up_nanoseconds;
static double measure_nanoseconds;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

_Noreturn void fail(const char *what, int code) {
  printf("! %s failed (%d)\n", what, code);
  (void)fflush(stdout);
  _Exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return ((double)time.tv_sec * 1e9) + (double)time.tv_nsec;
}

static void sample(Runner *runner, double nanoseconds) {
  pthread_barrier_wait(&barrier);
  runner->count = 0;
  double end = now() + nanoseconds;
  do {
    CHECKED(driver.cuStreamSynchronize(runner->trial.stream));
    double start = now();
    work->run(&runner->trial);
    runner->samples[runner->count++] = now() - start;
  } while (now() < end && runner->count < MAX_SAMPLES);
}

static void *run(void *argument) {
  Runner *runner = argument;
  pthread_mutex_lock(&turn);
  trial_begin(work, &runner->trial);
  pthread_mutex_unlock(&turn);
  if (warm_up_nanoseconds > 0) sample(runner, warm_up_nanoseconds);
  sample(runner, measure_nanoseconds);
  pthread_barrier_wait(&barrier);
  trial_end(work, &runner->trial);
  return NULL;
}

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left;
  double b = *(const double *)right;
  return (a > b) - (a < b);
}

static void measure(Trial trial) {
  pthread_t threads[MAX_THREADS];
  pthread_barrier_init(&barrier, NULL, trial.threads);
  for (trial.thread = 0; trial.thread < trial.threads; trial.thread++) {
    runners[trial.thread].trial = trial;
    CHECKED(pthread_create(&threads[trial.thread], NULL, run, &runners[trial.thread]));
  }
  static double all[MAX_THREADS * MAX_SAMPLES];
  size_t count = 0;
  double sum = 0;
  for (int i = 0; i < trial.threads; i++) {
    pthread_join(threads[i], NULL);
    for (size_t j = 0; j < runners[i].count; j++) sum += all[count++] = runners[i].samples[j];
  }
  pthread_barrier_destroy(&barrier);
  qsort(all, count, sizeof *all, ascending);
  printf("= %f %f %f\n", all[count / 2], sum / (double)count, all[count * 99 / 100]);
}

static long long next_number(void) {
  const char *word = strtok(NULL, " \n");
  if (!word) fail("reading a request", 0);
  return strtoll(word, NULL, 10);
}

int main(int count, char **arguments) {
  if (count != 3) {
    (void)fputs("Usage: cu4j-baseline DRIVER PTX. Run it through ./dev bench.\n", stderr);
    return 2;
  }
  double start = now();
  int version = 0;
  if (!driver_open(arguments[1])) fail(dlerror(), 0);
  CHECKED(driver.cuDriverGetVersion(&version));
  double loading = now() - start;

  bool opened = false;
  for (char line[256]; fgets(line, sizeof line, stdin); (void)fflush(stdout)) {
    const char *name = strtok(line, " \n");
    if (name && strcmp(name, "load") == 0) {
      printf("= %f %f %f\n", loading, loading, loading);
      continue;
    }
    work = name ? works_find(name) : NULL;
    Trial trial = {0};
    trial.bytes = (size_t)next_number();
    trial.batch = (int)next_number();
    trial.threads = (int)next_number();
    warm_up_nanoseconds = (double)next_number() * 1e6;
    measure_nanoseconds = (double)next_number() * 1e6;
    if (!work || trial.threads < 1 || trial.threads > MAX_THREADS) fail("reading a request", 0);
    if (!opened) works_open(arguments[2]);
    opened = true;
    measure(trial);
  }
  return 0;
}
