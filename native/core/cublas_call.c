#include "cublas_call.h"

#include <stdlib.h>

#include "context.h"
#include "driver_log.h"
#include "uses.h"

enum { LOWEST_ADDRESS = 0x10000 };

// What a handle's routines use without being given it.
typedef struct {
  _Atomic Handle stream;
  _Atomic Handle workspace;
  _Atomic uint64_t workspace_address;
} Attached;

uint64_t blas_matrix(Blas *blas, const char *name, int64_t rows, int64_t columns, int64_t leading) {
  if (leading >= rows && leading > 0) return blas_span(rows, columns, leading);
  if (!blas->short_name) {
    blas->short_name = name;
    blas->short_dimension = leading;
    blas->short_rows = rows > 1 ? rows : 1;
  }
  return blas_span(rows, columns, leading > 0 ? leading : 0);
}

uint64_t blas_operand(Blas *blas, const char *name, cublasOperation_t operation, int64_t rows,
                      int64_t columns, int64_t leading) {
  bool transposed = operation == CUBLAS_OP_T || operation == CUBLAS_OP_C;
  int64_t stored_rows = transposed ? columns : rows;
  int64_t stored_columns = transposed ? rows : columns;
  return blas_matrix(blas, name, stored_rows, stored_columns, leading);
}

uint64_t blas_band(Blas *blas, const char *name, int64_t below, int64_t above, int64_t columns,
                   int64_t leading) {
  if (below < 0 || above < 0) return 0;
  int64_t rows = below < INT64_MAX - above ? below + above + 1 : INT64_MAX;
  return blas_matrix(blas, name, rows, columns, leading);
}

// Gives whether the call will touch the memory.
static bool note_use(Blas *blas, const char *name, jlong address, jlong record, uint64_t bytes) {
  blas->computes = true;
  call_use(blas->call, name, KIND_CUdeviceptr, address, record, true);
  call_covers(blas->call, bytes);
  if (bytes > 0 && address > 0 && address < LOWEST_ADDRESS) {
    call_refuse(blas->call, CUDA_ERROR_INVALID_VALUE,
                "%s is %d bytes past a null pointer: no call has allocated it.", name,
                (int)address);
  }
  return bytes > 0 && call_open(blas->call);
}

// The GPU faults on a misaligned element, and so does the CPU on a cuDoubleComplex.
static void check_alignment(Call *call, const char *name, uint64_t address, size_t element_bytes) {
  if (element_bytes == 0 || address % element_bytes == 0) return;
  call_refuse(call, CUDA_ERROR_INVALID_VALUE,
              "%s is not aligned to its elements of %d bytes. withByteOffset counts bytes.", name,
              (int)element_bytes);
}

void *blas_device(Blas *blas, const char *name, jlong address, jlong record, uint64_t elements,
                  size_t element_bytes, BlasAccess access) {
  BlasFactor factor = access == BLAS_READ ? blas->factor : FACTOR_NOT_ZERO;
  bool may_be_null = access == BLAS_OPTIONAL || factor == FACTOR_UNSEEN;
  bool unused = factor == FACTOR_ZERO || (!address && may_be_null);
  uint64_t bytes = unused ? 0 : call_product(elements, element_bytes);
  if (note_use(blas, name, address, record, bytes) && record) {
    check_alignment(blas->call, name, (uint64_t)address, element_bytes);
  }
  return (void *)address;
}

void *blas_status(Blas *blas, BlasPointer pointer, size_t bytes, unsigned access) {
  HostMemory host = host_of_parts(blas->call, pointer.name, pointer.storage, pointer.shape,
                                  pointer.address, pointer.record);
  return host_native(blas->call, &host, bytes, access);
}

static void note_java_scalar(Blas *blas, const char *name, HostSort sort) {
  blas->computes = true;
  blas->java_scalar = name;
  blas->java_memory = sort == HOST_HEAP ? "a Java array" : "a direct buffer";
}

void *blas_scalar(Blas *blas, BlasPointer pointer, size_t bytes, unsigned access) {
  // The lowest bit of the size is an element's, also for the five of a modified rotation.
  size_t element_bytes = bytes & -bytes;
  if (pointer.storage) {
    HostMemory host = host_of_parts(blas->call, pointer.name, pointer.storage, pointer.shape,
                                    pointer.address, pointer.record);
    note_java_scalar(blas, pointer.name, host.sort);
    void *value = host_native(blas->call, &host, bytes, access);
    check_alignment(blas->call, pointer.name, (uint64_t)value, element_bytes);
    return value;
  }
  blas->native_scalars |= 1U << blas->call->use_count;
  if (note_use(blas, pointer.name, pointer.address, pointer.record, bytes ? bytes : 1) &&
      pointer.record) {
    check_alignment(blas->call, pointer.name, (uint64_t)pointer.address, element_bytes);
  }
  return (void *)pointer.address;
}

void *blas_factor(Blas *blas, BlasPointer pointer, size_t bytes, unsigned access) {
  uint8_t *value = blas_scalar(blas, pointer, bytes, access);
  blas->factor = value && pointer.storage ? FACTOR_ZERO : FACTOR_UNSEEN;
  for (size_t i = 0; i < bytes && blas->factor == FACTOR_ZERO; i++) {
    if (value[i]) blas->factor = FACTOR_NOT_ZERO;
  }
  return value;
}

int64_t *blas_index(Blas *blas, const char *name, jlongArray array) {
  note_java_scalar(blas, name, HOST_HEAP);
  return array_argument(blas->call, name, array, ELEMENT_LONG, 1, ARGUMENT_OUT);
}

// NULL for a foreign handle, and without memory.
static Attached *attached_to(Handle handle) {
  if (!handle) return NULL;
  Attached *attached = handle_payload(handle, PAYLOAD_DETAILS);
  if (attached) return attached;
  attached = calloc(1, sizeof *attached);
  return attached ? handle_attach(handle, PAYLOAD_DETAILS, attached) : NULL;
}

void blas_keep_workspace(Blas *blas, const void *address, jlong workspace) {
  Attached *attached = attached_to(blas->call->handles[0]);
  if (!attached) return;
  attached->workspace_address = (uint64_t)address;
  attached->workspace = (Handle)workspace;
}

void blas_keep_stream(Blas *blas, jlong stream) {
  Attached *attached = attached_to(blas->call->handles[0]);
  if (!attached) return;
  attached->stream = (Handle)stream;
  attached->workspace = NO_HANDLE;  // cuBLAS goes back to its own.
}

static void check_attached(Call *call) {
  Handle handle = call->handles[0];
  Attached *attached = handle ? handle_payload(handle, PAYLOAD_DETAILS) : NULL;
  if (!attached) return;
  use_check_now(call, (Use){"the handle (from cublasSetStream)", 0, 0, KIND_CUstream},
                attached->stream);
  use_check_now(call,
                (Use){"the handle (from cublasSetWorkspace)", attached->workspace_address, 0,
                      KIND_CUdeviceptr},
                attached->workspace);
}

// The record may be absent, or out of date where another library has allocated since.
static bool is_only_on_device(const Use *use, Handle record) {
  HandleExtent extent;
  if (handle_extent(record, &extent) && use->address - extent.address < extent.size &&
      (extent.flags & HANDLE_HOST_MEMORY)) {
    return false;
  }
  unsigned type = 0;
  unsigned managed = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void *targets[] = {&type, &managed};
  if (DRIVER(cuPointerGetAttributes)(2, attributes, targets, use->address) != CUDA_SUCCESS) {
    return false;
  }
  // A reservation that is not mapped has a record and no type.
  return type == CU_MEMORYTYPE_DEVICE ? !managed : type == 0 && record;
}

// The mode is asked for each time, since native code may have changed it.
static void check_pointer_mode(const Blas *blas) {
  Call *call = blas->call;
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
  cublasHandle_t handle = (cublasHandle_t)call->uses[0].address;
  if (DRIVER(cublasGetPointerMode)(handle, &mode) != CUBLAS_STATUS_SUCCESS) return;
  bool on_device = mode == CUBLAS_POINTER_MODE_DEVICE;
  if (on_device && blas->java_scalar) {
    call_throw(call, THROW_ARGUMENT,
               "%s is %s, and the handle's pointer mode is CUBLAS_POINTER_MODE_DEVICE. "
               "Pass device memory, or call cublasSetPointerMode.",
               blas->java_scalar, blas->java_memory);
  }
  for (uint32_t i = 0; !on_device && blas->native_scalars >> i; i++) {
    const Use *use = &call->uses[i];
    if ((blas->native_scalars >> i & 1) && is_only_on_device(use, call->handles[i])) {
      call_throw(call, THROW_ARGUMENT,
                 "%s is device memory, and the handle's pointer mode is CUBLAS_POINTER_MODE_HOST. "
                 "Pass host memory, or call cublasSetPointerMode.",
                 use->name);
    }
  }
}

bool blas_ready(Blas *blas) {
  Call *call = blas->call;
  if (!call_ready(call)) return false;
  if (blas->computes) check_attached(call);
  if (call_open(call) && (blas->java_scalar || blas->native_scalars)) check_pointer_mode(blas);
  return call_ok(call);
}

static void explain_context(Call *call) {
  HandleInfo info;
  if (call->use_count == 0 || !handle_info(call->handles[0], &info)) return;
  if (info.context && info.context != context_current(call->thread)) {
    call_explain(call, "The handle was created in another context than this thread's current one.");
  }
}

static void explain(const Blas *blas) {
  Call *call = blas->call;
  if (call->result == CUBLAS_STATUS_INVALID_VALUE && blas->short_name) {
    call_explain(call,
                 "%s is %" PRId64 ", and must be at least %" PRId64
                 ", the rows of its matrix. cuBLAS stores matrices by columns.",
                 blas->short_name, blas->short_dimension, blas->short_rows);
    return;
  }
  if (symbol_exists(FN_cublasGetStatusString)) {
    const char *meaning = DRIVER(cublasGetStatusString)((cublasStatus_t)call->result);
    if (meaning) call_explain(call, "cuBLAS says: %s.", meaning);
  }
  explain_context(call);
  if (call->result == CUBLAS_STATUS_EXECUTION_FAILED ||
      call->result == CUBLAS_STATUS_MAPPING_ERROR) {
    call_explain(call, "An earlier kernel may have faulted: cuCtxSynchronize then says so.");
  } else if (call->function == FN_cublasCreate) {
    call_explain(call, "It needs free device memory, and a driver for its own version of CUDA.");
  } else {
    call_explain(call, "Set CUBLAS_LOGINFO_DBG=1 and CUBLAS_LOGDEST_DBG=stderr for its own log.");
  }
}

// The core refuses in the driver's codes.
static cublasStatus_t status_of_refusal(const Call *call) {
  if (call->result == CUDA_ERROR_NOT_PERMITTED) return CUBLAS_STATUS_NOT_SUPPORTED;
  bool unusable = call->result == CUDA_ERROR_NOT_INITIALIZED || !symbol_exists(call->function);
  return unusable ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_INVALID_VALUE;
}

jint blas_end(Blas *blas) {
  Call *call = blas->call;
  if (call->state == CALL_REFUSED) call->result = (int)status_of_refusal(call);
  if (call_failed(call)) explain(blas);
  // Loading its kernels fills the driver's log, which must not explain this thread's next error.
  if (call->state == CALL_ENTERED) driver_log_skip(call->thread);
  return call_end(call);
}
