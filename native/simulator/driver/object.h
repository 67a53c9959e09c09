// Counted objects and their handles. A handle is a slot and its generation, never an address, so a
// stale or invented one is recognised without being followed.
#ifndef CU4J_SIMULATOR_OBJECT_H
#define CU4J_SIMULATOR_OBJECT_H

#include "call.h"
#include "list.h"

typedef struct Context Context;

typedef struct {
  const char *name;
  CUresult invalid;               // the error for a bad handle of this class
  void (*close)(void *object);    // optional: when the handle is destroyed
  void (*dispose)(void *object);  // optional: when the last reference goes
} Class;

// The first member of every object.
typedef struct {
  const Class *class;
  void *handle;      // NULL unless published
  Context *context;  // held; destroying it destroys this object's handle. May be NULL
  uint64_t id;       // unique in the process
  uint64_t references;
} Object;

// Zeroed, with one reference for the caller; NULL when memory runs out.
void *object_new(const Class *class, size_t size, Context *context);
// The same with a handle, which owns the one reference.
void *object_publish(const Class *class, size_t size, Context *context);
// Both accept NULL.
void *object_retain(void *object);
void object_release(void *object);
// Ends the handle, if it still has one, and drops the handle's reference.
void object_destroy(void *object);
void objects_destroy_in(const Context *context);
// Releases every item and frees the list.
void objects_release(List *list);

void *object_find(const Class *class, const void *handle);
// Logs that the handle is bad, and returns the class's error.
CUresult object_invalid(const Class *class, const void *handle);

// Declares `variable`, the live object of `handle`, or returns the error for a bad one.
#define FIND(Type, variable, class, handle)         \
  Type *variable = object_find(&(class), (handle)); \
  if (!(variable)) return object_invalid(&(class), (handle))

void object_release_at(const void *variable);

// Declares `variable`, whose reference is dropped at the end of the scope.
#define OWNED(Type, variable) __attribute__((cleanup(object_release_at))) Type *variable
// Keeps an object to the end of the scope, so across a wait.
#define HOLD(variable) \
  __attribute__((unused)) OWNED(void, held_##variable) = object_retain(variable)

#endif
