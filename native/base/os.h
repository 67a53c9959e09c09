// The only door to threads, thread-locals, files and library loading, so that the other folders
// build unchanged for glibc 2.17 and Windows.
#ifndef CU4J_OS_H
#define CU4J_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef struct {
  void *lock;
} OsMutex;
typedef struct {
  void *condition;
} OsCondition;
#define OS_MUTEX_INIT {0}
#define OS_CONDITION_INIT {0}
#else
#include <pthread.h>
typedef pthread_mutex_t OsMutex;
typedef pthread_cond_t OsCondition;
#define OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define OS_CONDITION_INIT PTHREAD_COND_INITIALIZER
#endif

void os_mutex_init(OsMutex *mutex);
void os_mutex_destroy(OsMutex *mutex);
void os_mutex_lock(OsMutex *mutex);
bool os_mutex_try_lock(OsMutex *mutex);
void os_mutex_unlock(OsMutex *mutex);

void os_condition_init(OsCondition *condition);
void os_condition_destroy(OsCondition *condition);
void os_condition_wait(OsCondition *condition, OsMutex *mutex);
// False when the time ran out.
bool os_condition_wait_for(OsCondition *condition, OsMutex *mutex, uint32_t milliseconds);
void os_condition_signal(OsCondition *condition);
void os_condition_broadcast(OsCondition *condition);

// Starts a detached thread.
bool os_thread_start(void (*run)(void *), void *argument);
// Runs `cleanup` when the calling thread ends. A thread may register several; the last runs first.
bool os_thread_at_exit(void (*cleanup)(void *), void *argument);
// The kernel's id of the calling thread.
uint64_t os_thread_id(void);
// The id by which the driver's log knows it.
uint64_t os_thread_self(void);
void os_thread_yield(void);
void os_sleep_microseconds(uint32_t microseconds);
// The CPUs in the process's affinity mask.
uint32_t os_cpu_count(void);
// A monotonic clock.
uint64_t os_nanoseconds(void);

// Brackets a library call that tampers with the process's signal handlers. When the last such call
// has ended, they are as they were before the first.
void os_signals_save(void);
void os_signals_restore(void);

// Zeroed whole pages, or NULL.
void *os_pages_allocate(size_t bytes);
void os_pages_free(void *pages, size_t bytes);
// How many of the `wanted` bytes at `start` can be read without a fault. Slow: it asks the kernel.
size_t os_memory_readable(const void *start, size_t wanted);

// Paths are UTF-8 everywhere. On failure these write the system's reason to `problem`.
void *os_library_open(const char *path, char *problem, size_t problem_size);
void *os_library_symbol(void *library, const char *name);

typedef enum { OS_FILE_READ, OS_FILE_MISSING, OS_FILE_TOO_LARGE, OS_FILE_UNREADABLE } OsFileResult;

// On success `*content` is from malloc, with a NUL after its `*size` bytes. A file above `limit` is
// not read, and `*size` is its length.
OsFileResult os_file_read(const char *path, uint64_t limit, uint8_t **content, size_t *size,
                          char *problem, size_t problem_size);

#endif
