#include "diagnose.h"

#include "context.h"
#include "driver_log.h"
#include "driver_upcalls.h"
#include "launch.h"

enum { MOST_KERNELS_NAMED = 6, MEBIBYTE = 1 << 20 };

static void add_size(Text *text, uint64_t bytes) {
  text_add(text, "%" PRIu64 " bytes", bytes);
  if (bytes >= MEBIBYTE) text_add(text, " (%" PRIu64 " MiB)", bytes / MEBIBYTE);
}

void diagnose_request(Call *call, uint64_t bytes) {
  Text *text = &call_extras(call)->explanation;
  if (bytes > INT64_MAX || (bytes == 0 && call->result == CUDA_ERROR_INVALID_VALUE)) {
    text_line(text, "The size is %" PRId64 ", and must be above 0.", (int64_t)bytes);
    text_line(text, "A product of ints overflows at 2 GiB: write (long) n * Sizeof.FLOAT.");
  } else if (call->result == CUDA_ERROR_OUT_OF_MEMORY) {
    text_line(text, "The call asked for ");
    add_size(text, bytes);
    text_add(text, ".");
  }
}

void diagnose_name(Call *call, const char *name) { call_extras(call)->subject = name; }

static const char *symbol_sort(const Function *function) {
  if (function == FN_cuLibraryGetManaged) return "__managed__ variable";
  if (function == FN_cuLibraryGetUnifiedFunction) return "unified function";
  return "__device__ or __constant__ variable";
}

void diagnose_symbol(Call *call, const char *name) {
  diagnose_name(call, name);
  if (call->result != CUDA_ERROR_NOT_FOUND) return;
  call_explain(
      call,
      "There is no %s of that name.\n"
      "One that is static or in a namespace goes by its mangled name, which the PTX shows.",
      symbol_sort(call->function));
}

void diagnose_reference(Call *call, const char *name) {
  diagnose_name(call, name);
  if (call->result != CUDA_ERROR_NOT_FOUND) return;
  call_explain(call,
               "There is no reference of that name. CUDA 12 and later cannot compile references:\n"
               "pass the kernel an object from cuTexObjectCreate or cuSurfObjectCreate.");
}

void diagnose_ordinal(Call *call, int ordinal) {
  int count = 0;
  if (call->result != CUDA_ERROR_INVALID_DEVICE || DRIVER(cuDeviceGetCount)(&count) != CUDA_SUCCESS)
    return;
  call_explain(call,
               "The ordinal is %d, and this process sees %d device%s, numbered from 0.\n"
               "CUDA_VISIBLE_DEVICES, where it is set, hides the others and renumbers these.",
               ordinal, count, count == 1 ? "" : "s");
}

void diagnose_kernel_node(Call *call, const CUDA_KERNEL_NODE_PARAMS *node) {
  if (!node->func) return;
  launch_explain(call, node->func,
                 &(LaunchShape){{node->gridDimX, node->gridDimY, node->gridDimZ},
                                {node->blockDimX, node->blockDimY, node->blockDimZ},
                                node->sharedMemBytes});
}

static void out_of_memory(Call *call) {
  Text *text = &call->extras.explanation;
  if (call->function == FN_cuMemAllocHost || call->function == FN_cuMemHostAlloc ||
      call->function == FN_cuMemHostRegister) {
    text_line(text, "Pinned memory must fit in the host's RAM, beside the JVM's heap.");
    return;
  }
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
  text_line(text, "-Dcu4j.leaks=true lists what was never freed, and nvidia-smi other processes.");
}

// A function has no context of its own, but its module has.
static Handle home_context(Handle handle) {
  HandleInfo info;
  for (; handle_info(handle, &info); handle = info.owner) {
    if (info.context) return info.context;
  }
  return NO_HANDLE;
}

static void wrong_context(Call *call) {
  CUcontext context = NULL;
  if (DRIVER(cuCtxGetCurrent)(&context) != CUDA_SUCCESS) return;
  if (!context) {
    call_explain(call, "%s",
                 java_text(call, &driver_upcalls[UPCALL_NO_CONTEXT], " has no current context."));
    return;
  }
  Handle current = context_owner(call);
  for (uint32_t i = 0; current && i < call->use_count; i++) {
    const Use *use = &call->uses[i];
    Handle home = use->kind == KIND_CUdeviceptr ? NO_HANDLE : home_context(call->handles[i]);
    if (!home || home == current) continue;
    call_explain(call,
                 "The %s in %s belongs to another context than this thread's current one.\n"
                 "Make that context current with cuCtxSetCurrent, or make another %s in this one.",
                 use->kind->name, use->name, use->kind->name);
  }
}

static void wrong_free(Call *call) {
  if (!call->extras.destroys) return;
  const Use *use = &call->uses[call->extras.destroyed_use];
  HandleInfo info;
  if (use->kind != KIND_CUdeviceptr ||
      !handle_info(call->handles[call->extras.destroyed_use], &info))
    return;
  if (use->address != info.address) {
    call_explain(call, "%s is a view at offset %" PRId64 ". Free the pointer that %s gave.",
                 use->name, (int64_t)(use->address - info.address), info.creator);
  } else {
    call_explain(call, "The memory in %s came from %s.%s", use->name, info.creator,
                 info.owner ? " It belongs to what it was found in, and ends with that."
                            : " Free it with the call that goes with that one.");
  }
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
    call_explain(call, "  %s", java_text(call, &driver_upcalls[UPCALL_READABLE], name));
    named[(*count)++] = kernel;
  }
}

static void kernel_fault(Call *call) {
  bool caught = launch_was_waited_for(call);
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
  call_explain(call, "To use CUDA again, start a new process.");
  if (!launch_synchronously)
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
    case CUDA_ERROR_INVALID_HANDLE:
      wrong_context(call);
      break;
    case CUDA_ERROR_INVALID_VALUE:
      wrong_free(call);
      break;
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      call_explain(call,
                   "The context has been destroyed, reset or released for the last time.\n"
                   "Make or retain another, and make it current.");
      break;
    case CUDA_ERROR_OUT_OF_MEMORY:
      if (call->function != FN_cuInit) out_of_memory(call);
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
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
      kernel_fault(call);
      break;
    default:
      break;
  }
}

void diagnose(Call *call) {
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
