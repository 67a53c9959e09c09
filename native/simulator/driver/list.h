// A growing array of pointers. All zeros is an empty list.
#ifndef CU4J_SIMULATOR_LIST_H
#define CU4J_SIMULATOR_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  void **items;
  size_t count;
  size_t capacity;
} List;

// These return false, with the list unchanged, when memory runs out.
bool list_insert(List *list, size_t index, void *item);
bool list_add(List *list, void *item);
bool list_add_once(List *list, void *item);
bool list_add_all_once(List *list, const List *items);

// `list->count` for an item that is not there.
size_t list_index(const List *list, const void *item);
bool list_contains(const List *list, const void *item);
void list_remove_at(List *list, size_t index);
bool list_remove(List *list, const void *item);
void list_free(List *list);

#endif
