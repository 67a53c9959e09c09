#include "compute.h"

#include "device.h"
#include "steps.h"

bool compute_ready(Operands *operands) {
  Call *call = operands->call;
  if (!call_ready(call)) return false;
  if (operands->computes) attached_check(call, 1 + operands->descriptors);
  if (call_open(call) && (operands->java_scalar || operands->native_scalars)) {
    scalars_check_mode(operands);
  }
  return call_ok(call);
}

jint compute_end(Operands *operands) {
  Call *call = operands->call;
  if (call_failed(call) && call->result == call->library->refusals.value && operands->short_name) {
    call_explain(call,
                 "%s is %" PRId64 ", and must be at least %" PRId64
                 ", the rows of its matrix. %s stores matrices by columns.",
                 operands->short_name, operands->short_dimension, operands->short_rows,
                 call->library->title);
  }
  // Loading its kernels fills the driver's log.
  if (call->state == CALL_ENTERED) device_forget_log(call->thread);
  return call_end(call);
}
