// Questions that the simulator must answer as the real driver does.
#ifndef CU4J_TESTS_SIMULATOR_QUESTIONS_H
#define CU4J_TESTS_SIMULATOR_QUESTIONS_H

#include "fixture.h"

void answer(const char *question, int64_t value);

#define ASK(expression) answer(#expression, (int64_t)(expression))

// Each runs in a process of its own, before cuInit.
void ask_about_start(void);
void ask_about_primary_contexts(void);
// These start with a current context.
void ask_about_contexts(void);
void ask_without_context(void);
void ask_about_memory(void);
void ask_about_copies(void);
void ask_about_pools_and_arrays(void);
void ask_about_streams(void);
void ask_about_modules(void);
void ask_about_faults(void);
void ask_about_capture(void);
void ask_about_graphs(void);
void ask_about_nodes(void);
void ask_about_libraries(void);
void ask_about_virtual_memory(void);

#endif
