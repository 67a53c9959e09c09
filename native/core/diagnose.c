#include "diagnose.h"

#include "context.h"
#include "driver_log.h"
#include "java.h"

enum { MOST_KERNELS_NAMED = 6 };

static void add_size(Text *text, uint64_t bytes) {
  text_add(text, "%" PRIu64 " bytes (%.1f MiB)", bytes, (double)bytes / (1 << 20));
}

void diagnose_request(Call *call, uint64_t bytes) {
  Text *text = &call_extras(call)->explanation;
  if (bytes > INT64_MAX || (bytes == 0 && call->result == CUDA_ERROR_INVALID_VALUE)) {
    text_line(text, "The size is %" PRId64 ", and must be above 0.", (int64_t)bytes);
  } else if (call->result == CUDA_ERROR_OUT_OF_MEMORY) {
    text_line(text, "The call asked for ");
    add_size(text, bytes);
    text_add(text, ".");
  }
}

static void out_of_memory(Text *text) {
  size_t available = 0;
  size_t total = 0;
  if (DRIVER(cuMemGetInfo)(&available, &total) == CUDA_SUCCESS) {
    text_line(text, "The device has ");
    add_size(text, available);
    text_add(text, " free of ");
    add_size(text, total);
    text_add(text, ".");
  }
  uint32_t contexts = context_count();
  text_line(text, "This process has made %u context%s, and a live one holds memory of its own.",
            contexts, contexts == 1 ? "" : "s");
}

static void no_context(Call *call) {
  CUcontext context = NULL;
  if (DRIVER(cuCtxGetCurrent)(&context) != CUDA_SUCCESS || context) return;
  call_explain(call, "%s", java_text(call, UPCALL_NO_CONTEXT, " has no current context."));
}

static void add_launches(Call *call, ThreadState *thread, Handle *named, int *count) {
  uint32_t latest = atomic_load(&thread->launch_count);
  for (uint32_t age = 0; age < RECENT_LAUNCHES && *count < MOST_KERNELS_NAMED; age++) {
    Handle kernel = atomic_load(&thread->launches[(latest - age) % RECENT_LAUNCHES]);
    char name[1024];
    bool repeated = false;
    for (int i = 0; i < *count; i++) repeated |= named[i] == kernel;
    if (repeated || !handle_copy_name(kernel, name, sizeof name)) continue;
    if (*count == 0) call_explain(call, "The latest kernels, newest first on each thread:");
    call_explain(call, "  %s", java_text(call, UPCALL_READABLE, name));
    named[(*count)++] = kernel;
  }
}

static void kernel_fault(Call *call) {
  bool caught = call->extras.waited_for_launch;
  call_explain(call, caught
                         ? "This launch faulted."
                         : "The cause is an earlier launch, which faulted after it had returned.");
  if (!caught) {
    Handle named[MOST_KERNELS_NAMED];
    int count = 0;
    add_launches(call, call->thread, named, &count);
    for (ThreadState *thread = guard_all_threads(); thread; thread = thread->next)
      add_launches(call, thread, named, &count);
  }
  call_explain(call, "The context is lost: every later call in it fails, and its memory is gone.");
  if (!caught)
    call_explain(call, "Run with -Dcu4j.sync=true to have the faulting launch itself throw.");
}

static void explain_code(Call *call) {
  switch (call->result) {
    case CUDA_ERROR_NOT_INITIALIZED:
      call_explain(call,
                   "Call cuInit(0) first, and then make a context with cuCtxCreate or\n"
                   "with cuDevicePrimaryCtxRetain and cuCtxSetCurrent.");
      break;
    case CUDA_ERROR_INVALID_CONTEXT:
      no_context(call);
      break;
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      call_explain(call,
                   "The context has been destroyed, reset or released for the last time.\n"
                   "Make or retain another, and make it current.");
      break;
    case CUDA_ERROR_OUT_OF_MEMORY:
      if (call->function != FN_cuInit) out_of_memory(&call->extras.explanation);
      break;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
      kernel_fault(call);
      break;
    default:
      break;
  }
}

void diagnose(Call *call) {
  if (function_table[call->function].library != LIBRARY_DRIVER) return;
  Text log = {0};
  driver_log_read(call->thread, &log);
  explain_code(call);
  if (log.characters) call_explain(call, "%s", log.characters);
  text_free(&log);
  const char *meaning = NULL;
  if (!call->extras.explanation.characters &&
      DRIVER(cuGetErrorString)(call->result, &meaning) == CUDA_SUCCESS && meaning) {
    call_explain(call, "The driver says: %s", meaning);
  }
  driver_log_skip(call->thread);
}
