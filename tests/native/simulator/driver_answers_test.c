// Puts the same questions to the simulator that real_answers.txt records for a real driver.
// To record them again, link this with libcuda and run it with --record [TOPIC].
// test sources: tests/native/simulator/questions_*.c
// test libraries: cu4j-simulator
#include <sys/wait.h>
#include <unistd.h>

#include "questions.h"

static const struct {
  const char *name;
  void (*ask)(void);
  bool needs_context;
} TOPICS[] = {
    {"start", ask_about_start, false},
    {"primary contexts", ask_about_primary_contexts, false},
    {"contexts", ask_about_contexts, true},
    {"no context", ask_without_context, true},
    {"memory", ask_about_memory, true},
    {"copies", ask_about_copies, true},
    {"pools and arrays", ask_about_pools_and_arrays, true},
    {"streams", ask_about_streams, true},
    {"modules", ask_about_modules, true},
    {"faults", ask_about_faults, true},
    {"capture", ask_about_capture, true},
    {"graphs", ask_about_graphs, true},
    {"nodes", ask_about_nodes, true},
    {"libraries", ask_about_libraries, true},
    {"virtual memory", ask_about_virtual_memory, true},
};

enum { LINE_BYTES = 512 };

static FILE *recorded;  // NULL while recording
static int differences;

static bool read_line(char *line) { return fgets(line, LINE_BYTES, recorded) != NULL; }

void answer(const char *question, int64_t value) {
  char line[LINE_BYTES];
  char expected[LINE_BYTES] = "nothing\n";
  (void)snprintf(line, sizeof line, "%s = %lld\n", question, (long long)value);
  if (!recorded) {
    (void)fputs(line, stdout);
  } else if (!read_line(expected) || strcmp(line, expected) != 0) {
    printf("real:      %ssimulated: %s", expected, line);
    differences++;
  }
  (void)fflush(stdout);
}

static int run_topic(size_t topic, bool record) {
  char heading[LINE_BYTES];
  (void)snprintf(heading, sizeof heading, "# %s\n", TOPICS[topic].name);
  if (record) {
    (void)fputs(heading, stdout);
  } else {
    recorded = fopen("tests/native/simulator/real_answers.txt", "r");
    CHECK(recorded);
    char line[LINE_BYTES] = "";
    while (strcmp(line, heading) != 0) CHECK(read_line(line));
  }
  alarm(20);
  if (TOPICS[topic].needs_context) {
    OK(cuInit(0));
    new_context(0);
  }
  TOPICS[topic].ask();
  return differences > 0;
}

int main(int argc, char **argv) {
  bool record = argc > 1 && strcmp(argv[1], "--record") == 0;
  int failures = 0;
  for (size_t topic = 0; topic < sizeof TOPICS / sizeof *TOPICS; topic++) {
    if (record && argc > 2 && strcmp(argv[2], TOPICS[topic].name) != 0) continue;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) _exit(run_topic(topic, record));
    int status = 0;
    CHECK_EQUAL(child, waitpid(child, &status, 0));
    if (status != 0)
      (void)fprintf(stderr, "%s: ended with status %d\n", TOPICS[topic].name, status);
    failures += status != 0;
  }
  return failures > 0;
}
