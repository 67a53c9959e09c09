// os.h for Linux, using nothing newer than glibc 2.17.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE  // NOLINT: the C library chose this reserved name
#endif
#include "os.h"

#ifndef _WIN32

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS_PER_SECOND = 1000000000, MOST_CPUS = 8192 };

void os_mutex_init(OsMutex *mutex) { pthread_mutex_init(mutex, NULL); }
void os_mutex_destroy(OsMutex *mutex) { pthread_mutex_destroy(mutex); }
void os_mutex_lock(OsMutex *mutex) { pthread_mutex_lock(mutex); }
bool os_mutex_try_lock(OsMutex *mutex) { return pthread_mutex_trylock(mutex) == 0; }
void os_mutex_unlock(OsMutex *mutex) { pthread_mutex_unlock(mutex); }

void os_condition_init(OsCondition *condition) { pthread_cond_init(condition, NULL); }
void os_condition_destroy(OsCondition *condition) { pthread_cond_destroy(condition); }
void os_condition_signal(OsCondition *condition) { pthread_cond_signal(condition); }
void os_condition_broadcast(OsCondition *condition) { pthread_cond_broadcast(condition); }

void os_condition_wait(OsCondition *condition, OsMutex *mutex) {
  pthread_cond_wait(condition, mutex);  // NOLINT: the caller loops
}

static struct timespec to_timespec(uint64_t nanoseconds) {
  return (struct timespec){.tv_sec = (time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                           .tv_nsec = (int32_t)(nanoseconds % NANOSECONDS_PER_SECOND)};
}

static uint64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return ((uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND) + (uint64_t)now.tv_nsec;
}

bool os_condition_wait_for(OsCondition *condition, OsMutex *mutex, uint32_t milliseconds) {
  // A statically initialised condition can only use the wall clock.
  struct timespec deadline =
      to_timespec(read_clock(CLOCK_REALTIME) + ((uint64_t)milliseconds * 1000000));
  return pthread_cond_timedwait(condition, mutex, &deadline) != ETIMEDOUT;  // NOLINT: as above
}

typedef struct Task {
  void (*run)(void *);
  void *argument;
  struct Task *next;
} Task;

static Task *task_new(void (*run)(void *), void *argument, Task *next) {
  Task *task = malloc(sizeof *task);
  if (task) *task = (Task){run, argument, next};
  return task;
}

static void run_tasks(void *first) {
  for (Task *next = first; next;) {
    Task task = *next;
    free(next);
    task.run(task.argument);
    next = task.next;
  }
}

static void *thread_main(void *task) {
  run_tasks(task);
  return NULL;
}

bool os_thread_start(void (*run)(void *), void *argument) {
  Task *task = task_new(run, argument, NULL);
  if (!task) return false;
  pthread_t thread;
  if (pthread_create(&thread, NULL, thread_main, task) != 0) {
    free(task);
    return false;
  }
  pthread_detach(thread);
  return true;
}

static pthread_key_t exit_key;
static bool has_exit_key;

static void create_exit_key(void) { has_exit_key = pthread_key_create(&exit_key, run_tasks) == 0; }

bool os_thread_at_exit(void (*cleanup)(void *), void *argument) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_exit_key);
  if (!has_exit_key) return false;
  Task *task = task_new(cleanup, argument, pthread_getspecific(exit_key));
  if (task && pthread_setspecific(exit_key, task) == 0) return true;
  free(task);
  return false;
}

uint64_t os_thread_id(void) { return (uint64_t)syscall(SYS_gettid); }
uint64_t os_thread_self(void) { return (uint64_t)pthread_self(); }
void os_thread_yield(void) { sched_yield(); }
uint64_t os_nanoseconds(void) { return read_clock(CLOCK_MONOTONIC); }

void os_sleep_microseconds(uint32_t microseconds) {
  struct timespec left = to_timespec((uint64_t)microseconds * 1000);
  while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

uint32_t os_cpu_count(void) {
  cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
  int64_t count = sched_getaffinity(getpid(), sizeof sets, sets) == 0
                      ? CPU_COUNT_S(sizeof sets, sets)
                      : sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? (uint32_t)count : 1;
}

static const int watched_signals[] = {SIGINT, SIGTERM, SIGXFSZ};
enum { WATCHED_SIGNALS = sizeof watched_signals / sizeof *watched_signals };
static struct sigaction saved_actions[WATCHED_SIGNALS];
static OsMutex signals_lock = OS_MUTEX_INIT;
static int signal_savers;

void os_signals_save(void) {
  os_mutex_lock(&signals_lock);
  if (signal_savers++ == 0) {
    for (int i = 0; i < WATCHED_SIGNALS; i++)
      sigaction(watched_signals[i], NULL, &saved_actions[i]);
  }
  os_mutex_unlock(&signals_lock);
}

void os_signals_restore(void) {
  os_mutex_lock(&signals_lock);
  if (--signal_savers == 0) {
    for (int i = 0; i < WATCHED_SIGNALS; i++)
      sigaction(watched_signals[i], &saved_actions[i], NULL);
  }
  os_mutex_unlock(&signals_lock);
}

void *os_pages_allocate(size_t bytes) {
  void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

void os_pages_free(void *pages, size_t bytes) {
  if (pages) munmap(pages, bytes);
}

// Writing a byte to a pipe reports a bad address as an error, and no sandbox forbids it.
size_t os_memory_readable(const void *start, size_t wanted) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return wanted;  // With no way to ask, trust the caller.
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t readable = 0;
  while (readable < wanted) {
    const char *probe = (const char *)start + readable;
    char byte;
    // The raw call, because a sanitizer's write() would check the byte itself.
    if (syscall(SYS_write, ends[1], probe, 1) != 1 || read(ends[0], &byte, 1) != 1) break;
    readable += page - ((uintptr_t)probe % page);
  }
  close(ends[0]);
  close(ends[1]);
  return readable < wanted ? readable : wanted;
}

void *os_library_open(const char *path, char *problem, size_t problem_size) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) {
    const char *reason = dlerror();  // NOLINT: glibc keeps it per thread
    (void)snprintf(problem, problem_size, "%s", reason ? reason : "the loader gave no reason");
  }
  return library;
}

void *os_library_symbol(void *library, const char *name) { return dlsym(library, name); }

static OsFileResult file_failure(int error, char *problem, size_t problem_size) {
  errno = error;
  (void)__extension__ snprintf(problem, problem_size, "%m");  // Thread-safe, unlike strerror.
  return error == ENOENT || error == ENOTDIR ? OS_FILE_MISSING : OS_FILE_UNREADABLE;
}

static OsFileResult read_open_file(int file, uint64_t limit, uint8_t **content, size_t *size,
                                   char *problem, size_t problem_size) {
  struct stat status;
  if (fstat(file, &status) != 0) return file_failure(errno, problem, problem_size);
  if (!S_ISREG(status.st_mode)) {
    (void)snprintf(problem, problem_size, "it is %s",
                   S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    return OS_FILE_UNREADABLE;
  }
  size_t length = (size_t)status.st_size;
  if (length > limit) {
    *size = length;
    return OS_FILE_TOO_LARGE;
  }
  uint8_t *bytes = malloc(length + 1);
  if (!bytes) return file_failure(ENOMEM, problem, problem_size);
  size_t filled = 0;
  while (filled < length) {
    ssize_t count = read(file, bytes + filled, length - filled);
    if (count == 0) break;
    if (count > 0) {
      filled += (size_t)count;
    } else if (errno != EINTR) {
      OsFileResult result = file_failure(errno, problem, problem_size);
      free(bytes);
      return result;
    }
  }
  bytes[filled] = 0;
  *content = bytes;
  *size = filled;
  return OS_FILE_READ;
}

OsFileResult os_file_read(const char *path, uint64_t limit, uint8_t **content, size_t *size,
                          char *problem, size_t problem_size) {
  *content = NULL;
  *size = 0;
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);  // Opening a FIFO must not wait.
  if (file < 0) return file_failure(errno, problem, problem_size);
  OsFileResult result = read_open_file(file, limit, content, size, problem, problem_size);
  close(file);
  return result;
}

#endif
