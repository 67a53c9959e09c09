#include "transfer_workers.h"

#include "os.h"
#include "transfer_plan.h"

// Waking a thread costs tens of microseconds, so one that runs out of work looks out for this long.
#define PATIENCE_NANOSECONDS 200000
#define IDLE_EXIT_MILLISECONDS 2000
#define LOCK_TRIES 64
#define PAUSES_PER_TRY 4
// Each job has a block of staging.
#define MOST_JOBS TRANSFER_MAX_BLOCKS

typedef enum { STEP_MOVED, STEP_BLOCKED, STEP_FINISHED } Step;

static OsMutex lock = OS_MUTEX_INIT;
static OsCondition work_offered = OS_CONDITION_INIT;
static void *(*attach_thread)(void);
static void (*detach_thread)(void);
static atomic_int thread_limit = 1;
static atomic_uint offers;  // Changes whenever a worker that is looking out should look again.
static TransferJob jobs[MOST_JOBS];
static size_t jobs_ever_used;  // The first so many.
static int job_count;
static int workers;  // Each is starting, looking, asleep or helping.
static int looking;  // Includes those that are starting or have been woken.
static int asleep;
static int wake_ups;

// Workers arrive and leave together, and sleeping for the lock takes far longer than any holds it.
static void take_lock(void) {
  for (int tries = 0; tries < LOCK_TRIES; tries++) {
    if (os_mutex_try_lock(&lock)) return;
    for (int i = 0; i < PAUSES_PER_TRY; i++) transfer_pause();
  }
  os_mutex_lock(&lock);
}

void transfer_workers_configure(int threads, void *(*attach)(void), void (*detach)(void)) {
  take_lock();
  attach_thread = attach;
  detach_thread = detach;
  atomic_store(&thread_limit, threads < 1 ? 1 : threads);
  os_mutex_unlock(&lock);
}

int transfer_workers_threads(void) {
  return atomic_load_explicit(&thread_limit, memory_order_relaxed);
}

static void relax(unsigned *turns) {
  if (++*turns % 64 == 0) {
    os_thread_yield();
  } else {
    transfer_pause();
  }
}

static uint64_t end_of(const TransferJob *job) { return job->first + job->task.grains; }

// Only a ticket entitles a thread to read the task, whose caller then waits for that grain.
static Step step(TransferJob *job, uint64_t end, void *thread) {
  uint64_t ticket = atomic_load(&job->next);
  do {
    if (ticket >= end) return STEP_FINISHED;
    if (ticket >= atomic_load(&job->open)) return STEP_BLOCKED;
  } while (!atomic_compare_exchange_weak(&job->next, &ticket, ticket + 1));
  job->task.move(job->task.context, thread, (size_t)(ticket - job->first));
  return STEP_MOVED;
}

// Callers work too, so each job's caller takes one thread from the limit.
static int vacancies(const TransferJob *job) {
  if (!job_count || !job->offered || !atomic_load(&job->calling)) return 0;
  int share = transfer_workers_threads() / job_count - 1;
  int open = (job->task.workers < share ? job->task.workers : share) - job->helpers;
  return open > 0 ? open : 0;
}

static TransferJob *job_with_vacancy(void) {
  for (size_t i = 0; i < jobs_ever_used; i++) {
    if (vacancies(&jobs[i])) return &jobs[i];
  }
  return NULL;
}

static void work(void *unused);

// Rouses at most `most` threads, and each of those rouses more, which keeps the cost off the
// caller. Releases the lock.
static void rouse_and_unlock(int most) {
  int missing = -looking;
  for (size_t i = 0; i < jobs_ever_used; i++) missing += vacancies(&jobs[i]);
  int wake = 0;
  int start = 0;
  for (; missing > 0 && wake + start < most; missing--, looking++) {
    if (asleep > 0) {
      asleep--;
      wake_ups++;
      wake++;
    } else if (workers < transfer_workers_threads() - 1) {
      workers++;
      start++;
    } else {
      break;
    }
  }
  os_mutex_unlock(&lock);
  while (wake-- > 0) os_condition_signal(&work_offered);
  while (start-- > 0) {
    if (os_thread_start(work, NULL)) continue;
    take_lock();
    workers--;
    looking--;
    os_mutex_unlock(&lock);
  }
}

static void move_while_open(TransferJob *job, uint64_t end, void *thread) {
  uint64_t blocked_since = 0;
  unsigned turns = 0;
  for (Step done; (done = step(job, end, thread)) != STEP_FINISHED;) {
    if (done == STEP_MOVED) {
      blocked_since = 0;
      continue;
    }
    uint64_t now = os_nanoseconds();
    if (!blocked_since) blocked_since = now;
    if (now - blocked_since > PATIENCE_NANOSECONDS) return;
    relax(&turns);
  }
}

// This and the next two are entered and left with the lock held.
static void help(TransferJob *job, void *thread) {
  uint64_t end = end_of(job);
  job->helpers++;
  looking--;
  rouse_and_unlock(2);
  move_while_open(job, end, thread);
  take_lock();
  looking++;
  if (end_of(job) == end) {
    job->helpers--;
    atomic_store(&job->calling, false);
  }
}

static void look_out(void) {
  unsigned seen = atomic_load(&offers);
  os_mutex_unlock(&lock);
  uint64_t end = os_nanoseconds() + PATIENCE_NANOSECONDS;
  for (unsigned turns = 0; atomic_load(&offers) == seen && os_nanoseconds() < end;) {
    relax(&turns);
  }
  take_lock();
}

static bool sleep_until_roused(void) {
  looking--;
  asleep++;
  while (wake_ups == 0 && os_condition_wait_for(&work_offered, &lock, IDLE_EXIT_MILLISECONDS)) {
  }
  if (wake_ups == 0) {
    asleep--;
    looking++;
    return false;
  }
  wake_ups--;
  return true;
}

static void work(void *unused) {
  (void)unused;
  take_lock();
  void *(*attach)(void) = attach_thread;
  void (*detach)(void) = detach_thread;
  os_mutex_unlock(&lock);
  void *thread = attach();

  take_lock();
  bool fresh = true;
  while (thread) {
    TransferJob *job = job_with_vacancy();
    if (job) {
      help(job, thread);
      fresh = true;
    } else if (fresh) {
      // A worker that one offer had no room for goes to sleep, rather than spin beside small
      // copies.
      look_out();
      fresh = false;
    } else if (sleep_until_roused()) {
      fresh = true;
    } else {
      break;
    }
  }
  looking--;
  workers--;
  os_mutex_unlock(&lock);
  if (thread) detach();
}

TransferJob *transfer_job_begin(TransferTask task, TransferJob *own) {
  TransferJob *job = NULL;
  if (task.workers) {
    take_lock();
    for (size_t i = 0; i < MOST_JOBS && !job; i++) {
      if (!jobs[i].offered) job = &jobs[i];
    }
    if (job) {
      if (job == &jobs[jobs_ever_used]) jobs_ever_used++;
      job->first = end_of(job);
      job->task = task;
      job->helpers = 0;
      job->offered = true;
      job_count++;
      atomic_store(&job->open, job->first);
      atomic_store(&job->calling, false);
    }
    os_mutex_unlock(&lock);
  }
  if (!job) own->task = task;
  return job ? job : own;
}

void transfer_job_call(TransferJob *job) {
  if (!job->offered || atomic_load_explicit(&job->calling, memory_order_relaxed)) return;
  take_lock();
  atomic_store(&job->calling, true);
  atomic_fetch_add(&offers, 1);
  rouse_and_unlock(1);
}

void transfer_job_open(TransferJob *job, size_t grains) {
  uint64_t open = job->first + grains;
  if (open == atomic_load_explicit(&job->open, memory_order_relaxed)) return;
  atomic_store(&job->open, open);
  transfer_job_call(job);
}

bool transfer_job_step(TransferJob *job, void *thread) {
  return step(job, end_of(job), thread) == STEP_MOVED;
}

size_t transfer_job_close(TransferJob *job) {
  return (size_t)(atomic_exchange(&job->next, end_of(job)) - job->first);
}

void transfer_job_end(TransferJob *job) {
  if (!job->offered) return;
  take_lock();
  job->offered = false;
  // The other jobs' shares have grown.
  if (--job_count) atomic_fetch_add(&offers, 1);
  rouse_and_unlock(1);
}
