// cuMemset in all its widths.
#include "check.h"
#include "memory.h"
#include "stream.h"

typedef struct {
  Work work;
  CUDA_MEMSET_NODE_PARAMS rows;
  Span span;
} FillWork;

static void fill_row(uint8_t *row, const CUDA_MEMSET_NODE_PARAMS *rows) {
  size_t size = rows->width * rows->elementSize;
  memcpy(row, &rows->value, rows->elementSize);
  for (size_t done = rows->elementSize; done < size; done *= 2) {
    memcpy(row + done, row, done < size - done ? done : size - done);
  }
}

static void check_fill(const CUDA_MEMSET_NODE_PARAMS *rows, Allocation *allocation,
                       Context *context) {
  Check check;
  check_begin(&check, "A memset");
  PtxRegion region = check_region(context, allocation);
  os_mutex_unlock(&driver_lock);
  for (size_t y = 0; y < rows->height; y++) {
    check_range(&check,
                (PtxRange){&region, rows->dst + y * rows->pitch, rows->width * rows->elementSize,
                           PTX_WRITES, (const uint8_t *)&rows->value, rows->elementSize, NULL});
  }
  os_mutex_lock(&driver_lock);
  check_report(context, check.outcome, &check.fault);
}

static void run_fill(Work *work, Context *context) {
  const FillWork *fill = (const FillWork *)work;
  OWNED(Allocation, allocation) = NULL;
  if (fill->span.size == 0 || !span_acquire(&fill->span, context, &allocation)) return;
  if (checks_on) check_fill(&fill->rows, allocation, context);
  os_mutex_unlock(&driver_lock);
  for (size_t y = 0; y < fill->rows.height; y++) {
    fill_row(host_pointer(fill->rows.dst + y * fill->rows.pitch), &fill->rows);
  }
  os_mutex_lock(&driver_lock);
}

static const WorkClass FILL = {{.name = "fill"}, CU_GRAPH_NODE_TYPE_MEMSET, run_fill, false};

static CUresult check_rows(const CUDA_MEMSET_NODE_PARAMS *rows, Span *span) {
  unsigned element = rows->elementSize;
  REQUIRE(element == 1 || element == 2 || element == 4, "elementSize must be 1, 2 or 4");
  if (rows->width == 0 || rows->height == 0) return CUDA_SUCCESS;
  REQUIRE(rows->dst % element == 0, "The address is not a multiple of %u", element);
  size_t row;
  size_t size;
  REQUIRE(!__builtin_mul_overflow(rows->width, element, &row) &&
              !__builtin_mul_overflow(rows->height - 1, rows->pitch, &size) &&
              !__builtin_add_overflow(size, row, &size),
          "The extent overflows");
  REQUIRE(rows->height == 1 || (rows->pitch >= row && rows->pitch % element == 0),
          "Rows of %zu bytes cannot have the pitch %zu", row, rows->pitch);
  return span_check(CU_MEMORYTYPE_DEVICE, rows->dst, size, true, span);
}

CUresult fill_work(const CUDA_MEMSET_NODE_PARAMS *rows, Work **work) {
  REQUIRE(rows, "The memset's parameters must not be NULL");
  OWNED(FillWork, fill) = object_new(&FILL.class, sizeof *fill, NULL);
  ALLOCATED(fill);
  fill->rows = *rows;
  TRY(check_rows(rows, &fill->span));
  *work = object_retain(fill);
  return CUDA_SUCCESS;
}

const CUDA_MEMSET_NODE_PARAMS *fill_work_parameters(const Work *work) {
  return &((const FillWork *)work)->rows;
}

// Even the plain calls return early, unless the host can see the memory.
static CUresult fill(CUDA_MEMSET_NODE_PARAMS rows, CUstream handle, bool async) {
  ENTER();
  FIND_STREAM(handle);
  OWNED(Work, work) = NULL;
  TRY(fill_work(&rows, &work));
  const Span *span = &((const FillWork *)work)->span;
  if (span->size == 0) return CUDA_SUCCESS;
  return async || !span->host_visible ? stream_submit(stream, work) : stream_run(stream, work);
}

#define ROWS(address, pitch, value, width, height) \
  ((CUDA_MEMSET_NODE_PARAMS){address, pitch, value, sizeof(value), width, height})

CUresult cuMemsetD8_v2(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
  return fill(ROWS(dstDevice, 0, uc, N, 1), NULL, false);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
  return fill(ROWS(dstDevice, 0, uc, N, 1), hStream, true);
}

CUresult cuMemsetD16_v2(CUdeviceptr dstDevice, unsigned short us, size_t N) {
  return fill(ROWS(dstDevice, 0, us, N, 1), NULL, false);
}

CUresult cuMemsetD16Async(CUdeviceptr dstDevice, unsigned short us, size_t N, CUstream hStream) {
  return fill(ROWS(dstDevice, 0, us, N, 1), hStream, true);
}

CUresult cuMemsetD32_v2(CUdeviceptr dstDevice, unsigned ui, size_t N) {
  return fill(ROWS(dstDevice, 0, ui, N, 1), NULL, false);
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream) {
  return fill(ROWS(dstDevice, 0, ui, N, 1), hStream, true);
}

CUresult cuMemsetD2D8_v2(CUdeviceptr dstDevice, size_t dstPitch, unsigned char uc, size_t Width,
                         size_t Height) {
  return fill(ROWS(dstDevice, dstPitch, uc, Width, Height), NULL, false);
}

CUresult cuMemsetD2D8Async(CUdeviceptr dstDevice, size_t dstPitch, unsigned char uc, size_t Width,
                           size_t Height, CUstream hStream) {
  return fill(ROWS(dstDevice, dstPitch, uc, Width, Height), hStream, true);
}

CUresult cuMemsetD2D16_v2(CUdeviceptr dstDevice, size_t dstPitch, unsigned short us, size_t Width,
                          size_t Height) {
  return fill(ROWS(dstDevice, dstPitch, us, Width, Height), NULL, false);
}

CUresult cuMemsetD2D16Async(CUdeviceptr dstDevice, size_t dstPitch, unsigned short us, size_t Width,
                            size_t Height, CUstream hStream) {
  return fill(ROWS(dstDevice, dstPitch, us, Width, Height), hStream, true);
}

CUresult cuMemsetD2D32_v2(CUdeviceptr dstDevice, size_t dstPitch, unsigned ui, size_t Width,
                          size_t Height) {
  return fill(ROWS(dstDevice, dstPitch, ui, Width, Height), NULL, false);
}

CUresult cuMemsetD2D32Async(CUdeviceptr dstDevice, size_t dstPitch, unsigned ui, size_t Width,
                            size_t Height, CUstream hStream) {
  return fill(ROWS(dstDevice, dstPitch, ui, Width, Height), hStream, true);
}
