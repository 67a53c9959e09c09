#include "driver_log.h"

#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "driver.h"
#include "os.h"

enum { LOG_BYTES = 25600 };

// Changes with each entry, and is 0 where the driver does not tell us of them.
static _Atomic uint64_t edition;

static void CUDA_CB count_entry(UNUSED void *data, UNUSED CUlogLevel level, UNUSED char *message,
                                UNUSED size_t length) {
  edition++;
}

void driver_log_skip(ThreadState *thread) {
  thread->has_log_cursor = DRIVER(cuLogsCurrent)(&thread->log_cursor, 0) == CUDA_SUCCESS;
}

// Asking for the log's end is a sixth of what we add to a library's call, and it seldom moves.
void device_forget_log(ThreadState *thread) {
  static atomic_bool asked;
  uint64_t now = edition;
  if (now && now == thread->log_edition) return;
  if (!asked && !atomic_exchange(&asked, true) &&
      DRIVER(cuLogsRegisterCallback)(count_entry, NULL, NULL) == CUDA_SUCCESS) {
    edition++;
  }
  thread->log_edition = now;
  driver_log_skip(thread);
}

// An entry is "[time][thread][CUDA][level] message", and its message may go on for more lines.
// Gives the message, or NULL for a line that starts no entry.
static const char *parse_entry(const char *line, bool *ours) {
  const char *thread = line[0] == '[' ? strstr(line, "][") : NULL;
  const char *message = thread ? strstr(thread, "] ") : NULL;
  if (!message) return NULL;
  *ours = strtoull(thread + 2, NULL, 10) == os_thread_self();
  return message + 2;
}

void driver_log_read(ThreadState *thread, Text *text) {
  size_t size = LOG_BYTES;
  char *log = calloc(1, size + 1);
  CUlogIterator *cursor = thread->has_log_cursor ? &thread->log_cursor : NULL;
  if (!log || DRIVER(cuLogsDumpToMemory)(cursor, log, &size, 0) != CUDA_SUCCESS) {
    free(log);
    return;
  }
  bool ours = false;
  bool finished = false;
  for (char *line = log, *next = NULL; *line; line = next) {
    next = line + strcspn(line, "\n");
    if (*next) *next++ = '\0';
    const char *message = parse_entry(line, &ours);
    if (!ours || !*line) continue;
    // Each failure ends with the driver noting its return, so what came before is another's.
    if (finished) text_free(text);
    finished = message && strncmp(message, "Returning ", strlen("Returning ")) == 0;
    if (!message) {
      text_line(text, "  %s", line);
    } else if (!finished) {
      text_line(text, "The driver says: %s", message);
    }
  }
  free(log);
}
