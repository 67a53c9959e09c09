// CUDA arrays, which can be copied to and from. Kernels cannot read them: there are no textures.
#include "capture.h"
#include "memory.h"

static void close_array(void *object) {
  Array *array = object;
  memory_free(array->memory);
  object_release(array->memory);
}

const Class ARRAY = {"array", CUDA_ERROR_INVALID_HANDLE, close_array, NULL};

static size_t channel_bytes(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
      return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
      return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
      return 4;
    default:
      return 0;
  }
}

static CUresult check_shape(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  unsigned known = CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_TEXTURE_GATHER;
  if (shape->Flags & ~known || shape->Format > CU_AD_FORMAT_FLOAT) {
    return fail(CUDA_ERROR_NOT_SUPPORTED,
                "The simulator's arrays have plain formats and shapes only");
  }
  REQUIRE(channel_bytes(shape->Format) > 0, "Unknown format %d", shape->Format);
  REQUIRE(shape->NumChannels == 1 || shape->NumChannels == 2 || shape->NumChannels == 4,
          "NumChannels must be 1, 2 or 4");
  bool layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
  bool solid = !layered && shape->Depth > 0;
  REQUIRE(shape->Width > 0 && (layered ? shape->Depth > 0 : !solid || shape->Height > 0) &&
              shape->Width <= (solid ? MAX_ARRAY_3D : MAX_ARRAY_1D) &&
              shape->Height <= (solid ? MAX_ARRAY_3D : MAX_ARRAY_2D_HEIGHT) &&
              shape->Depth <= (solid ? MAX_ARRAY_3D : MAX_ARRAY_LAYERS),
          "An array cannot be %zu x %zu x %zu", shape->Width, shape->Height, shape->Depth);
  return CUDA_SUCCESS;
}

CUresult cuArray3DCreate_v2(CUarray *pHandle, const CUDA_ARRAY3D_DESCRIPTOR *pAllocateArray) {
  ENTER_CONTEXT();
  NOT_NULL(pHandle);
  NOT_NULL(pAllocateArray);
  const CUDA_ARRAY3D_DESCRIPTOR *shape = pAllocateArray;
  TRY(check_shape(shape));
  TRY(capture_check_unsafe_call());
  size_t row_bytes = shape->Width * shape->NumChannels * channel_bytes(shape->Format);
  size_t rows = shape->Height ? shape->Height : 1;
  size_t slices = shape->Depth ? shape->Depth : 1;
  Allocation *memory = NULL;
  TRY(memory_allocate(MEMORY_ARRAY, context, context->device, row_bytes * rows * slices, &memory));
  Array *array = object_publish(&ARRAY, sizeof *array, context);
  if (!array) memory_free(memory);
  ALLOCATED(array);
  *array = (Array){array->object, *shape, object_retain(memory), row_bytes, rows, slices};
  *pHandle = array->object.handle;
  return CUDA_SUCCESS;
}

CUresult cuArrayCreate_v2(CUarray *pHandle, const CUDA_ARRAY_DESCRIPTOR *pAllocateArray) {
  const CUDA_ARRAY_DESCRIPTOR *flat = pAllocateArray;
  if (!flat) return cuArray3DCreate_v2(pHandle, NULL);
  CUDA_ARRAY3D_DESCRIPTOR shape = {flat->Width,  flat->Height,      0,
                                   flat->Format, flat->NumChannels, 0};
  return cuArray3DCreate_v2(pHandle, &shape);
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *pArrayDescriptor, CUarray hArray) {
  ENTER_CONTEXT();
  FIND(Array, array, ARRAY, hArray);
  NOT_NULL(pArrayDescriptor);
  *pArrayDescriptor = array->descriptor;
  return CUDA_SUCCESS;
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *pArrayDescriptor, CUarray hArray) {
  ENTER_CONTEXT();
  FIND(Array, array, ARRAY, hArray);
  NOT_NULL(pArrayDescriptor);
  const CUDA_ARRAY3D_DESCRIPTOR *shape = &array->descriptor;
  REQUIRE(shape->Depth == 0, "The array has three dimensions");
  *pArrayDescriptor =
      (CUDA_ARRAY_DESCRIPTOR){shape->Width, shape->Height, shape->Format, shape->NumChannels};
  return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray hArray) {
  ENTER_CONTEXT();
  FIND(Array, array, ARRAY, hArray);
  HOLD(array);
  TRY(capture_check_unsafe_call());
  context_drain(array->object.context);
  object_destroy(array);
  return CUDA_SUCCESS;
}
