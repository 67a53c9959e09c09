#include "list.h"

#include <stdlib.h>
#include <string.h>

bool list_insert(List *list, size_t index, void *item) {
  if (list->count == list->capacity) {
    size_t capacity = list->capacity ? list->capacity * 2 : 4;
    void **items = (void **)realloc((void *)list->items, capacity * sizeof *items);
    if (!items) return false;
    list->items = items;
    list->capacity = capacity;
  }
  void **place = list->items + index;
  memmove((void *)(place + 1), (void *)place, (list->count++ - index) * sizeof *place);
  *place = item;
  return true;
}

bool list_add(List *list, void *item) { return list_insert(list, list->count, item); }

bool list_add_once(List *list, void *item) {
  return list_contains(list, item) || list_add(list, item);
}

bool list_add_all_once(List *list, const List *items) {
  size_t count = list->count;
  for (size_t i = 0; i < items->count; i++) {
    if (list_add_once(list, items->items[i])) continue;
    list->count = count;
    return false;
  }
  return true;
}

size_t list_index(const List *list, const void *item) {
  size_t index = 0;
  while (index < list->count && list->items[index] != item) index++;
  return index;
}

bool list_contains(const List *list, const void *item) {
  return list_index(list, item) < list->count;
}

void list_remove_at(List *list, size_t index) {
  void **place = list->items + index;
  memmove((void *)place, (void *)(place + 1), (--list->count - index) * sizeof *place);
}

bool list_remove(List *list, const void *item) {
  size_t index = list_index(list, item);
  if (index == list->count) return false;
  list_remove_at(list, index);
  return true;
}

void list_free(List *list) {
  free((void *)list->items);
  *list = (List){0};
}
