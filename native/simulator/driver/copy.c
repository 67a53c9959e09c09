#include "copy.h"

#include "capture.h"
#include "check.h"
#include "memory.h"

// Up to this size, an asynchronous copy takes pageable bytes with it instead of waiting its turn.
enum { MAX_STAGED_BYTES = 1 << 20 };

typedef struct {
  CUmemorytype type;
  uint64_t address;
  CUarray array;
  size_t x, y, z;
  size_t pitch;
  size_t rows;  // in a slice
  Span span;
} Side;

typedef struct {
  Work work;
  CUDA_MEMCPY3D box;
  Side source;
  Side target;
  void *staged;
} CopyWork;

static bool is_empty(const CUDA_MEMCPY3D *box) {
  return box->WidthInBytes == 0 || box->Height == 0 || box->Depth == 0;
}

static bool fits(size_t offset, size_t length, size_t limit) {
  return offset <= limit && length <= limit - offset;
}

// (z * rows + y) * pitch + x, or false on overflow.
static bool offset_of(const Side *side, size_t x, size_t y, size_t z, size_t *offset) {
  return !__builtin_mul_overflow(z, side->rows, offset) &&
         !__builtin_add_overflow(*offset, y, offset) &&
         !__builtin_mul_overflow(*offset, side->pitch, offset) &&
         !__builtin_add_overflow(*offset, x, offset);
}

static CUresult place_in_array(Side *side, const CUDA_MEMCPY3D *box) {
  REQUIRE(side->array, "The array must not be NULL");
  FIND(Array, array, ARRAY, side->array);
  REQUIRE(fits(side->x, box->WidthInBytes, array->row_bytes) &&
              fits(side->y, box->Height, array->rows) && fits(side->z, box->Depth, array->slices),
          "The copy does not fit in the array");
  side->address = array->memory->start;
  side->pitch = array->row_bytes;
  side->rows = array->rows;
  return CUDA_SUCCESS;
}

static CUresult check_side(Side *side, const CUDA_MEMCPY3D *box, bool written) {
  REQUIRE(side->type >= CU_MEMORYTYPE_HOST && side->type <= CU_MEMORYTYPE_UNIFIED,
          "Unknown memory type %d", side->type);
  if (side->type == CU_MEMORYTYPE_ARRAY) TRY(place_in_array(side, box));
  // A pitch or a height of 0 stands for the box's own.
  bool pitched = side->pitch != 0;
  if (!pitched) side->pitch = box->WidthInBytes;
  if (side->rows == 0) side->rows = box->Height;
  if (pitched || box->Height > 1 || box->Depth > 1) {
    REQUIRE(fits(side->x, box->WidthInBytes, side->pitch) && (!pitched || side->pitch <= MAX_PITCH),
            "Rows of %zu bytes at offset %zu cannot have the pitch %zu", box->WidthInBytes, side->x,
            side->pitch);
  }
  if (box->Depth > 1) {
    REQUIRE(fits(side->y, box->Height, side->rows),
            "%zu rows from row %zu do not fit in slices of %zu", box->Height, side->y, side->rows);
  }
  size_t offset;
  size_t size;
  REQUIRE(offset_of(side, side->x, side->y, side->z, &offset) &&
              offset_of(side, box->WidthInBytes, box->Height - 1, box->Depth - 1, &size) &&
              fits(side->address, offset, UINT64_MAX),
          "The copy's extent overflows");
  const Allocation *base = memory_at(side->address);
  REQUIRE(!base || base->kind == MEMORY_MAPPED || offset < base->start + base->size - side->address,
          "The copy starts past the end of the allocation");
  return span_check(side->type, side->address + offset, size, written, &side->span);
}

static uint64_t row_of(const Side *side, size_t y, size_t z) {
  return side->span.start + (z * side->rows + y) * side->pitch;
}

static const char *name_of(const CopyWork *copy) {
  if (copy->source.span.host_visible == copy->target.span.host_visible) return "A copy";
  return copy->source.span.host_visible ? "A copy from the host" : "A copy to the host";
}

static void check_copy(const CopyWork *copy, Allocation *source, Allocation *target,
                       Context *context) {
  Check check;
  check_begin(&check, name_of(copy));
  PtxRegion from = check_region(context, source);
  PtxRegion to = check_region(context, target);
  if (copy->target.span.host_visible) check_download(&check, &from);
  os_mutex_unlock(&driver_lock);
  for (size_t z = 0; z < copy->box.Depth; z++) {
    for (size_t y = 0; y < copy->box.Height; y++) {
      uint64_t row = row_of(&copy->source, y, z);
      check_range(&check, (PtxRange){&from, row, copy->box.WidthInBytes, PTX_READS, NULL, 0, NULL});
      check_range(&check, (PtxRange){&to, row_of(&copy->target, y, z), copy->box.WidthInBytes,
                                     PTX_WRITES, host_pointer(row), 0, from.shadow});
    }
  }
  os_mutex_lock(&driver_lock);
  check_report(context, check.outcome, &check.fault);
}

static void run_copy(Work *work, Context *context) {
  const CopyWork *copy = (const CopyWork *)work;
  if (is_empty(&copy->box)) return;
  const Side *from = &copy->source;
  const Side *to = &copy->target;
  OWNED(Allocation, source) = NULL;
  OWNED(Allocation, target) = NULL;
  if (!span_acquire(&from->span, context, &source) || !span_acquire(&to->span, context, &target))
    return;
  if (checks_on) check_copy(copy, source, target, context);
  os_mutex_unlock(&driver_lock);
  for (size_t z = 0; z < copy->box.Depth; z++) {
    for (size_t y = 0; y < copy->box.Height; y++) {
      memmove(host_pointer(row_of(to, y, z)), host_pointer(row_of(from, y, z)),
              copy->box.WidthInBytes);
    }
  }
  os_mutex_lock(&driver_lock);
}

static void dispose_copy(void *object) { free(((CopyWork *)object)->staged); }

static const WorkClass COPY = {
    {.name = "copy", .dispose = dispose_copy}, CU_GRAPH_NODE_TYPE_MEMCPY, run_copy, false};

CUresult copy_work(const CUDA_MEMCPY3D *box, Work **work) {
  REQUIRE(box, "The copy's parameters must not be NULL");
  OWNED(CopyWork, copy) = object_new(&COPY.class, sizeof *copy, NULL);
  ALLOCATED(copy);
  copy->box = *box;
  copy->source =
      (Side){box->srcMemoryType,
             box->srcMemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)box->srcHost : box->srcDevice,
             box->srcArray,
             box->srcXInBytes,
             box->srcY,
             box->srcZ,
             box->srcPitch,
             box->srcHeight,
             {0}};
  copy->target =
      (Side){box->dstMemoryType,
             box->dstMemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)box->dstHost : box->dstDevice,
             box->dstArray,
             box->dstXInBytes,
             box->dstY,
             box->dstZ,
             box->dstPitch,
             box->dstHeight,
             {0}};
  if (!is_empty(box)) {
    REQUIRE(box->srcLOD == 0 && box->dstLOD == 0, "srcLOD and dstLOD must be 0");
    TRY(check_side(&copy->source, box, false));
    TRY(check_side(&copy->target, box, true));
  }
  *work = object_retain(copy);
  return CUDA_SUCCESS;
}

const CUDA_MEMCPY3D *copy_work_parameters(const Work *work) {
  return &((const CopyWork *)work)->box;
}

static bool stage_source(CopyWork *copy) {
  Span *span = &copy->source.span;
  copy->staged = span->size <= MAX_STAGED_BYTES ? malloc(span->size) : NULL;
  if (!copy->staged) return false;
  span->start = (uintptr_t)memcpy(copy->staged, host_pointer(span->start), span->size);
  return true;
}

// CUDA's rules for which copies are over when the call returns.
static bool returns_early(CopyWork *copy, bool async) {
  const Span *from = &copy->source.span;
  const Span *to = &copy->target.span;
  if (!async) return !from->host_visible && !to->host_visible;
  if (to->allocation_id == 0) return false;
  return from->allocation_id != 0 || (!to->host_visible && stage_source(copy));
}

CUresult copy_box(const CUDA_MEMCPY3D *box, CUstream handle, bool async) {
  ENTER();
  FIND_STREAM(handle);
  OWNED(Work, work) = NULL;
  TRY(copy_work(box, &work));
  if (is_empty(box)) return CUDA_SUCCESS;
  if (stream->capture || returns_early((CopyWork *)work, async)) return stream_submit(stream, work);
  return stream_run(stream, work);
}
