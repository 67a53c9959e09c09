#include "check.h"

#include "pose.h"

enum { FIRST_VERSION_WITH_LOG = 12090 };

// The host's own stores are not seen, and a mapping takes its bytes from elsewhere.
static bool starts_written(const Allocation *allocation) {
  return allocation->kind != MEMORY_DEVICE && allocation->kind != MEMORY_POOL &&
         allocation->kind != MEMORY_ARRAY;
}

PtxRegion check_region(Context *context, Allocation *allocation) {
  if (!allocation) return (PtxRegion){0};
  if (checks_on && !allocation->shadow) {
    allocation->shadow =
        ptx_shadow_create(allocation->start, allocation->size, starts_written(allocation));
    if (!allocation->shadow) {
      PtxFault fault;
      ptx_check_describe_limit(&fault);
      check_report(context, PTX_CHECK_LIMIT, &fault);
    }
  }
  PtxRegion region = {allocation->start, allocation->size, allocation->read_only, "",
                      allocation->shadow};
  (void)snprintf(region.label, sizeof region.label, "%s%s%s", memory_kind_name(allocation),
                 allocation->name ? " " : "", allocation->name ? allocation->name : "");
  return region;
}

void check_begin(Check *check, const char *name) {
  check->order = order_of_running((PtxWork){.name = name}, NULL);
  check->outcome = PTX_COMPLETED;
}

void check_range(Check *check, PtxRange range) {
  uint64_t offset = range.address - range.region->start;
  if (!range.region->shadow || offset >= range.region->size) return;
  if (check->outcome != PTX_COMPLETED && check->outcome != PTX_UNINITIALISED) return;
  if (range.size > range.region->size - offset) range.size = range.region->size - offset;
  PtxOutcome outcome = ptx_check_range(&check->order, &range, &check->fault);
  if (outcome != PTX_COMPLETED) check->outcome = outcome;
}

void check_download(Check *check, const PtxRegion *source) {
  if (!source->shadow || !ptx_shadow_is_untouched(source->shadow)) return;
  check->outcome = PTX_UNINITIALISED;
  (void)snprintf(
      check->fault.message, sizeof check->fault.message,
      "There is an uninitialised read: a copy to the host reads an allocation (%s, %" PRIu64
      " bytes) of which nothing has written any part.\n"
      "See that a kernel or a copy fills it first, and that this is the right pointer.",
      source->label, source->size);
}

bool check_report(Context *context, PtxOutcome outcome, const PtxFault *fault) {
  if (outcome != PTX_RACE && outcome != PTX_UNINITIALISED && outcome != PTX_CHECK_LIMIT)
    return false;
  char report[PTX_MESSAGE_BYTES];
  (void)snprintf(report, sizeof report,
                 "%.1900s\nThis context is now lost. Close it, and a new one will work.",
                 fault->message);
  bool is_news =
      context->fault == CUDA_SUCCESS && !(context->suspect && outcome == PTX_UNINITIALISED);
  if (is_news && pose_driver_version() < FIRST_VERSION_WITH_LOG)
    (void)fprintf(stderr, "%s\n", report);
  if (outcome == PTX_UNINITIALISED) {
    context_suspect(context, report);
  } else {
    context_lose(context, outcome == PTX_RACE ? CHECK_FINDING : CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                 report);
  }
  return true;
}
