// The threads that help callers to move bytes. They start on demand, never call the driver, and end
// when left idle. No job depends on getting one, and a worker holds a job up only while it is in
// the middle of a grain.
#ifndef CU4J_TRANSFER_WORKERS_H
#define CU4J_TRANSFER_WORKERS_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CACHE_LINE 64

typedef struct {
  // `thread` is the caller's own token, or what `attach` gave a worker.
  void (*move)(void *context, void *thread, size_t grain);
  void *context;
  size_t grains;
  int workers;  // How many it can use.
} TransferTask;

// Hands out a task's grains by ticket. A shared job is never freed and its tickets never go back,
// so a worker that wakes after its task has ended finds only that it has.
typedef struct {
  alignas(CACHE_LINE) atomic_uint_least64_t next;
  atomic_uint_least64_t open;  // Tickets below this may be taken.
  alignas(CACHE_LINE) TransferTask task;
  uint64_t first;
  alignas(CACHE_LINE) atomic_bool calling;  // More helpers would find work.
  bool offered;
  int helpers;
} TransferJob;

void transfer_workers_configure(int threads, void *(*attach)(void), void (*detach)(void));
// The configured number of threads, callers included.
int transfer_workers_threads(void);

// Gives a job that workers see or, if the task is to have none, `own`, which must be zeroed.
TransferJob *transfer_job_begin(TransferTask task, TransferJob *own);
// Calls workers, or calls back those that left because no grain was open. Cheap when none has.
void transfer_job_call(TransferJob *job);
// Lets the grains below `grains` be moved, and calls workers to them.
void transfer_job_open(TransferJob *job, size_t grains);
// Moves one grain on the caller's thread. False when none is open.
bool transfer_job_step(TransferJob *job, void *thread);
// Hands out no more grains, and gives how many were taken. Workers may still be moving those.
size_t transfer_job_close(TransferJob *job);
// Call once every grain that was taken has been moved.
void transfer_job_end(TransferJob *job);

// One turn of a busy wait, which keeps the core.
static inline void transfer_pause(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

#endif
