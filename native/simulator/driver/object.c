#include "object.h"

// A handle looks like an aligned user-space pointer: a tag, 19 bits of generation, 22 of slot.
#define HANDLE_TAG UINT64_C(0x400000000000)
enum { SLOT_SHIFT = 4, MAX_SLOTS = 1 << 22, GENERATION_SHIFT = 26, GENERATIONS = 1 << 19 };

typedef struct {
  Object *object;
  uint32_t generation;
  uint32_t next_free;
} Slot;

static Slot *slots;
static uint32_t slot_count;
static uint32_t first_free;  // slot_count when there is none
static uint64_t last_id;

static uint32_t slot_of(const void *handle) {
  return (uint32_t)(((uintptr_t)handle >> SLOT_SHIFT) % MAX_SLOTS);
}

static bool have_free_slot(void) {
  if (first_free < slot_count) return true;
  uint32_t count = slot_count ? slot_count * 2 : 256;
  Slot *grown = count <= MAX_SLOTS ? realloc(slots, count * sizeof *grown) : NULL;
  if (!grown) return false;
  for (uint32_t i = slot_count; i < count; i++) grown[i] = (Slot){.next_free = i + 1};
  slots = grown;
  slot_count = count;
  return true;
}

void *object_new(const Class *class, size_t size, Context *context) {
  Object *object = calloc(1, size);
  if (!object) return NULL;
  *object = (Object){class, NULL, object_retain(context), ++last_id, 1};
  return object;
}

void *object_publish(const Class *class, size_t size, Context *context) {
  Object *object = have_free_slot() ? object_new(class, size, context) : NULL;
  if (!object) return NULL;
  Slot *slot = &slots[first_free];
  object->handle = host_pointer(HANDLE_TAG | (uint64_t)slot->generation << GENERATION_SHIFT |
                                (uint64_t)first_free << SLOT_SHIFT);
  slot->object = object;
  first_free = slot->next_free;
  return object;
}

void *object_retain(void *object) {
  if (object) ((Object *)object)->references++;
  return object;
}

void object_release(void *object) {
  Object *header = object;
  while (header && --header->references == 0) {
    Object *context = (Object *)header->context;
    if (header->class->dispose) header->class->dispose(header);
    free(header);
    header = context;
  }
}

void object_release_at(const void *variable) {
  void *object;
  memcpy((void *)&object, variable, sizeof object);
  object_release(object);
}

void object_destroy(void *object) {
  Object *header = object;
  if (!header->handle) return;
  uint32_t index = slot_of(header->handle);
  slots[index] = (Slot){NULL, (slots[index].generation + 1) % GENERATIONS, first_free};
  first_free = index;
  header->handle = NULL;
  if (header->class->close) header->class->close(header);
  object_release(header);
}

void objects_destroy_in(const Context *context) {
  for (uint32_t i = 0; i < slot_count; i++) {
    if (slots[i].object && slots[i].object->context == context) object_destroy(slots[i].object);
  }
}

void objects_release(List *list) {
  for (size_t i = 0; i < list->count; i++) object_release(list->items[i]);
  list_free(list);
}

void *object_find(const Class *class, const void *handle) {
  uint32_t index = slot_of(handle);
  Object *object = index < slot_count ? slots[index].object : NULL;
  return object && object->handle == handle && object->class == class ? object : NULL;
}

CUresult object_invalid(const Class *class, const void *handle) {
  return fail(class->invalid, "0x%" PRIxPTR " is not a live %s", (uintptr_t)handle, class->name);
}
