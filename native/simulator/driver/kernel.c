// A kernel launch as work: checked when it is made, and handed to the interpreter in its turn.
#include "check.h"
#include "memory.h"
#include "module.h"
#include "work.h"

typedef struct {
  Work work;
  CUDA_KERNEL_NODE_PARAMS_v1 launch;  // its kernelParams point into `arguments`
  Module *module;                     // held
  const PtxKernel *kernel;
  bool cooperative;
  uint8_t *arguments;
} KernelWork;

// What one run of a kernel has been shown, and must keep mapped.
typedef struct {
  Context *context;
  List allocations;
  const PtxOrder *flag_user;  // where it is checked, and may talk to the host through memory
} Run;

static bool find_region(void *argument, uint64_t address, PtxRegion *region) {
  LOCK();
  Run *run = argument;
  Allocation *allocation = memory_at(address);
  bool usable = allocation && memory_kernel_may_use(allocation, run->context);
  if (usable && !list_contains(&run->allocations, allocation)) {
    usable = list_add(&run->allocations, allocation);
    if (usable) object_retain(allocation);
  }
  if (!usable) allocation = memory_nearest(address, run->context);
  *region = check_region(run->context, allocation);
  if (usable && run->flag_user && (memory_is_host(allocation) || allocation->managed)) {
    order_signal_host(run->flag_user);
    order_await_host(run->flag_user);
  }
  return usable;
}

static void print(void *argument, bool error, const char *text, size_t size) {
  (void)argument;
  FILE *file = error ? stderr : stdout;
  (void)fwrite(text, 1, size, file);
  (void)fflush(file);
}

static CUresult result_of(PtxOutcome outcome) {
  switch (outcome) {
    case PTX_COMPLETED:
    case PTX_CANCELLED:
      return CUDA_SUCCESS;
    case PTX_ILLEGAL_ADDRESS:
    case PTX_STACK_OVERFLOW:
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    case PTX_MISALIGNED_ADDRESS:
      return CUDA_ERROR_MISALIGNED_ADDRESS;
    case PTX_ASSERTION_FAILED:
      return CUDA_ERROR_ASSERT;
    case PTX_ILLEGAL_INSTRUCTION:
      return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case PTX_OUT_OF_MEMORY:
      return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    default:
      return CUDA_ERROR_LAUNCH_FAILED;
  }
}

static void run_kernel(Work *work, Context *stream_context) {
  const KernelWork *kernel = (const KernelWork *)work;
  const CUDA_KERNEL_NODE_PARAMS_v1 *shape = &kernel->launch;
  Context *context = kernel->module->object.context;  // a graph may run in another's stream
  if (!context->heap) context->heap = ptx_heap_create(context->limits[CU_LIMIT_MALLOC_HEAP_SIZE]);
  Run run = {context, {0}, NULL};
  PtxLaunch launch = {
      .kernel = kernel->kernel,
      .grid = {shape->gridDimX, shape->gridDimY, shape->gridDimZ},
      .block = {shape->blockDimX, shape->blockDimY, shape->blockDimZ},
      .dynamic_shared_bytes = shape->sharedMemBytes,
      .parameters = kernel->arguments,
      .cooperative = kernel->cooperative,
      .cancel = &stream_context->cancel,
      .heap = context->heap,
      .host = {&run, find_region, print},
  };
  PtxOrder order;
  if (checks_on) {
    PtxWork described = {.kernel = kernel->kernel};
    memcpy(described.grid, launch.grid, sizeof launch.grid);
    memcpy(described.block, launch.block, sizeof launch.block);
    order = order_of_running(described, kernel->module);
    launch.order = &order;
    if (kernel->kernel->uses_flags) run.flag_user = &order;
  }
  PtxFault fault;
  os_mutex_unlock(&driver_lock);
  PtxOutcome outcome = ptx_launch(&launch, &fault);
  os_mutex_lock(&driver_lock);
  objects_release(&run.allocations);
  if (check_report(stream_context, outcome, &fault)) return;
  CUresult result = result_of(outcome);
  if (result != CUDA_SUCCESS) context_fault(stream_context, result, fault.message);
}

static void dispose_kernel(void *object) {
  KernelWork *kernel = object;
  object_release(kernel->module);
  free((void *)kernel->launch.kernelParams);
  free(kernel->arguments);
}

static const WorkClass KERNEL = {
    {.name = "kernel", .dispose = dispose_kernel}, CU_GRAPH_NODE_TYPE_KERNEL, run_kernel, false};

static CUresult check_dimensions(const char *what, const unsigned size[3], const unsigned most[3]) {
  for (int i = 0; i < 3; i++) {
    REQUIRE(size[i] > 0 && size[i] <= most[i],
            "The %s (%u,%u,%u) is not between (1,1,1) and (%u,%u,%u)", what, size[0], size[1],
            size[2], most[0], most[1], most[2]);
  }
  return CUDA_SUCCESS;
}

static CUresult check_shape(const Function *function, const CUDA_KERNEL_NODE_PARAMS_v1 *launch,
                            bool cooperative) {
  const PtxKernel *kernel = function->kernel;
  const unsigned grid[] = {launch->gridDimX, launch->gridDimY, launch->gridDimZ};
  const unsigned block[] = {launch->blockDimX, launch->blockDimY, launch->blockDimZ};
  TRY(check_dimensions("grid", grid, (const unsigned[]){MAX_GRID_X, MAX_GRID_YZ, MAX_GRID_YZ}));
  TRY(check_dimensions(
      "block", block,
      (const unsigned[]){PTX_MAX_BLOCK_THREADS, PTX_MAX_BLOCK_THREADS, MAX_BLOCK_Z}));
  unsigned threads = block[0] * block[1] * block[2];
  REQUIRE(threads <= kernel->max_threads, "The block has %u threads, and the kernel's limit is %u",
          threads, kernel->max_threads);
  const uint32_t *required = kernel->required_block;
  REQUIRE(required[0] == 0 || memcmp(required, block, sizeof block) == 0,
          "The kernel requires blocks of (%u,%u,%u)", required[0], required[1], required[2]);
  REQUIRE(launch->sharedMemBytes <= (unsigned)function->settings.max_dynamic_shared_bytes,
          "The launch asks for %u bytes of dynamic shared memory, and the kernel's limit is %d",
          launch->sharedMemBytes, function->settings.max_dynamic_shared_bytes);
  int resident = function_occupancy(function, (int)threads, launch->sharedMemBytes) *
                 PTX_DEVICE_MULTIPROCESSORS;
  if (cooperative && (uint64_t)grid[0] * grid[1] * grid[2] > (uint64_t)resident) {
    return fail(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "Only %d such blocks can run at once",
                resident);
  }
  return CUDA_SUCCESS;
}

static CUresult read_buffer(void **extra, const PtxKernel *kernel, uint8_t *arguments) {
  const void *buffer = NULL;
  const size_t *size = NULL;
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    REQUIRE(*extra == CU_LAUNCH_PARAM_BUFFER_POINTER || *extra == CU_LAUNCH_PARAM_BUFFER_SIZE,
            "extra holds an unknown key");
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) size = extra[1];
  }
  if (kernel->parameter_count == 0) return CUDA_SUCCESS;
  REQUIRE(buffer && size && *size > 0, "extra must hold the parameter buffer and its size");
  if (*size > kernel->parameter_bytes) {
    return fail(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                "The kernel takes %u bytes of parameters, and %zu were given",
                kernel->parameter_bytes, *size);
  }
  memcpy(arguments, buffer, *size);
  return CUDA_SUCCESS;
}

static CUresult read_arguments(const CUDA_KERNEL_NODE_PARAMS_v1 *launch, const PtxKernel *kernel,
                               uint8_t *arguments) {
  REQUIRE(!launch->kernelParams || !launch->extra, "kernelParams and extra must not both be given");
  if (launch->extra) return read_buffer(launch->extra, kernel, arguments);
  for (uint32_t i = 0; i < kernel->parameter_count; i++) {
    REQUIRE(launch->kernelParams && launch->kernelParams[i], "Argument %u of %s is missing", i,
            kernel->name);
    memcpy(arguments + kernel->parameters[i].offset, launch->kernelParams[i],
           kernel->parameters[i].size);
  }
  return CUDA_SUCCESS;
}

CUresult kernel_work(const CUDA_KERNEL_NODE_PARAMS_v1 *launch, Context *context, bool cooperative,
                     Work **work) {
  REQUIRE(launch, "The kernel's parameters must not be NULL");
  CUfunction handle = launch->func;
  TRY(library_resolve(&handle, context));
  FIND_FUNCTION(handle);
  const PtxKernel *kernel = function->kernel;
  if (kernel->lack) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "Kernel %.200s cannot run here. %s", kernel->name,
                kernel->lack);
  }
  TRY(check_shape(function, launch, cooperative));
  OWNED(KernelWork, made) = object_new(&KERNEL.class, sizeof *made, NULL);
  ALLOCATED(made);
  made->module = object_retain(function->module);
  made->kernel = kernel;
  made->cooperative = cooperative;
  made->arguments = calloc((size_t)kernel->parameter_bytes + 1, 1);
  made->launch = *launch;
  made->launch.func = handle;
  made->launch.extra = NULL;
  made->launch.kernelParams = (void **)calloc((size_t)kernel->parameter_count + 1, sizeof(void *));
  ALLOCATED(made->arguments && made->launch.kernelParams);
  TRY(read_arguments(launch, kernel, made->arguments));
  for (uint32_t i = 0; i < kernel->parameter_count; i++) {
    made->launch.kernelParams[i] = made->arguments + kernel->parameters[i].offset;
  }
  *work = object_retain(made);
  return CUDA_SUCCESS;
}

const CUDA_KERNEL_NODE_PARAMS_v1 *kernel_work_parameters(const Work *work) {
  return &((const KernelWork *)work)->launch;
}

bool kernel_work_is_cooperative(const Work *work) {
  return work_class(work) == &KERNEL && ((const KernelWork *)work)->cooperative;
}
