#include "os.h"

#include <signal.h>

#include "check.h"

enum { THREADS = 4 };

static OsMutex mutex = OS_MUTEX_INIT;
static OsCondition changed = OS_CONDITION_INIT;
static int ended;

typedef struct {
  uint64_t thread;
  int cleanups;
} Worker;

static void clean_up_first(void *worker) { CHECK_EQUAL(0, ((Worker *)worker)->cleanups++); }

static void clean_up_last(void *worker) {
  CHECK_EQUAL(1, ((Worker *)worker)->cleanups++);
  os_mutex_lock(&mutex);
  ended++;
  os_condition_signal(&changed);
  os_mutex_unlock(&mutex);
}

static void work(void *worker) {
  ((Worker *)worker)->thread = os_thread_id();
  CHECK(os_thread_at_exit(clean_up_last, worker));
  CHECK(os_thread_at_exit(clean_up_first, worker));
}

static void threads_clean_up_in_reverse_order(void) {
  static Worker workers[THREADS];
  for (int i = 0; i < THREADS; i++) CHECK(os_thread_start(work, &workers[i]));
  os_mutex_lock(&mutex);
  while (ended < THREADS) os_condition_wait(&changed, &mutex);
  while (os_condition_wait_for(&changed, &mutex, 1)) continue;  // until the time runs out
  os_mutex_unlock(&mutex);
  for (int i = 0; i < THREADS; i++) {
    CHECK(workers[i].cleanups == 2 && workers[i].thread != os_thread_id());
  }
}

static void pages_are_zeroed_and_readable(void) {
  enum { BYTES = 1 << 17 };
  uint8_t *pages = os_pages_allocate(BYTES);
  CHECK(pages && pages[0] == 0 && pages[BYTES - 1] == 0);
  CHECK_EQUAL(BYTES - 3, os_memory_readable(pages + 3, BYTES - 3));
  CHECK_EQUAL(0, os_memory_readable(NULL, 1));
  os_pages_free(pages, BYTES);
}

static void files_and_libraries_give_reasons(const char *this_program) {
  uint8_t *content;
  size_t size;
  size_t whole;
  char problem[256];
  CHECK_EQUAL(OS_FILE_TOO_LARGE,
              os_file_read(this_program, 1, &content, &whole, problem, sizeof problem));
  CHECK_EQUAL(OS_FILE_READ,
              os_file_read(this_program, whole, &content, &size, problem, sizeof problem));
  CHECK(size == whole && content[0] != 0 && content[size] == 0);
  free(content);
  CHECK_EQUAL(OS_FILE_MISSING,
              os_file_read("no/file", 1, &content, &size, problem, sizeof problem));
  CHECK_EQUAL(OS_FILE_UNREADABLE, os_file_read(".", 1, &content, &size, problem, sizeof problem));
  CHECK_CONTAINS(problem, "folder");
  problem[0] = 0;
  CHECK(os_library_open("no/library", problem, sizeof problem) == NULL && problem[0] != 0);
}

#ifndef _WIN32
static void handlers_come_back_after_the_last_tamperer(void) {
  struct sigaction action = {.sa_handler = SIG_IGN, .sa_flags = SA_SIGINFO};
  sigaction(SIGXFSZ, &action, NULL);
  os_signals_save();
  CHECK(signal(SIGXFSZ, SIG_DFL) == SIG_IGN);
  os_signals_save();
  os_signals_restore();
  sigaction(SIGXFSZ, NULL, &action);
  CHECK(action.sa_handler == SIG_DFL);
  os_signals_restore();
  sigaction(SIGXFSZ, NULL, &action);
  CHECK(action.sa_handler == SIG_IGN && (action.sa_flags & SA_SIGINFO));
}
#endif

int main(int count, char **arguments) {
  CHECK(count > 0 && os_cpu_count() > 0);
  uint64_t start = os_nanoseconds();
  os_sleep_microseconds(20000);
  CHECK(os_nanoseconds() > start);
  threads_clean_up_in_reverse_order();
  pages_are_zeroed_and_readable();
  files_and_libraries_give_reasons(arguments[0]);
#ifndef _WIN32
  handlers_come_back_after_the_last_tamperer();
#endif
  return 0;
}
