#include "cublas_call.h"

#include <stdlib.h>

#include "allocations.h"
#include "context.h"
#include "uses.h"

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

void *blas_device(Blas *blas, const char *name, jlong address, jlong record, uint64_t elements,
                  size_t element_bytes, BlasAccess access) {
  blas->computes = true;
  BlasFactor factor = access == BLAS_READ ? blas->factor : FACTOR_NOT_ZERO;
  bool may_be_null = access == BLAS_OPTIONAL || factor == FACTOR_UNSEEN;
  call_use(blas->call, name, KIND_CUdeviceptr, address, record, true);
  if (factor != FACTOR_ZERO && (address || !may_be_null)) {
    call_covers(blas->call, call_product(elements, element_bytes));
  }
  return (void *)address;
}

void *blas_status(Blas *blas, BlasPointer pointer, size_t bytes, unsigned access) {
  HostMemory host = host_of_parts(blas->call, pointer.name, pointer.storage, pointer.shape,
                                  pointer.address, pointer.record);
  return host_native(blas->call, &host, bytes, access);
}

void *blas_scalar(Blas *blas, BlasPointer pointer, size_t bytes, unsigned access) {
  if (!pointer.storage) {
    HandleExtent extent;
    if (handle_extent((Handle)pointer.record, &extent) && !(extent.flags & HANDLE_HOST_MEMORY)) {
      blas->on_device = (BlasSided){pointer.name, (uint64_t)pointer.address};
    }
    return blas_device(blas, pointer.name, pointer.address, pointer.record, 1, bytes ? bytes : 1,
                       BLAS_WRITTEN);
  }
  blas->computes = true;
  HostMemory host = host_of_parts(blas->call, pointer.name, pointer.storage, pointer.shape,
                                  pointer.address, pointer.record);
  // A direct buffer may be registered, so it must not hide an array that came before it.
  if (!blas->on_host.name || host.sort == HOST_HEAP) {
    blas->on_host = (BlasSided){pointer.name, (uint64_t)host.address};
  }
  return host_native(blas->call, &host, bytes, access);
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
  blas->on_host = (BlasSided){name, 0};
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

// The mode is asked for each time, since native code may have changed it.
static void check_pointer_mode(const Blas *blas) {
  Call *call = blas->call;
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
  cublasHandle_t handle = (cublasHandle_t)call->uses[0].address;
  if (DRIVER(cublasGetPointerMode)(handle, &mode) != CUBLAS_STATUS_SUCCESS) return;
  const BlasSided *host = &blas->on_host;
  const BlasSided *device = &blas->on_device;
  if (mode != CUBLAS_POINTER_MODE_DEVICE) {
    if (!device->name || memory_is_on_host(device->address)) return;
    call_throw(call, THROW_ARGUMENT,
               "%s is device memory, and the handle's pointer mode is CUBLAS_POINTER_MODE_HOST. "
               "Pass host memory, or call cublasSetPointerMode.",
               device->name);
  } else if (host->name && !(host->address && memory_is_known(host->address))) {
    call_throw(call, THROW_ARGUMENT,
               "%s is %s, and the handle's pointer mode is CUBLAS_POINTER_MODE_DEVICE. "
               "Pass device memory, or call cublasSetPointerMode.",
               host->name, host->address ? "pageable host memory" : "a Java array");
  }
}

bool blas_ready(Blas *blas) {
  Call *call = blas->call;
  if (!call_ready(call)) return false;
  if (blas->computes) check_attached(call);
  if (call_open(call) && (blas->on_host.name || blas->on_device.name)) check_pointer_mode(blas);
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
  return call_end(call);
}
