// The records' layout, which is here so that the check on every call can be inlined.
#ifndef CU4J_HANDLE_RECORD_H
#define CU4J_HANDLE_RECORD_H

#include <stdatomic.h>

#include "handle.h"

enum { INDEX_BITS = 24, CHUNK_RECORDS = 4096, CHUNKS = (1 << INDEX_BITS) / CHUNK_RECORDS };
enum { ROSTER_PLACES = 1 << 16 };

// The two ways in which a record dies with another.
typedef enum { BOND_OWNER, BOND_CONTEXT, BOND_COUNT } Bond;

typedef struct Record Record;
struct Record {
  // Read without the lock.
  _Atomic uint64_t status;  // The current Handle, shifted left by two, and its HandleState.
  _Atomic Handle owner;
  _Atomic Handle context;
  _Atomic uint64_t address;
  _Atomic uint64_t size;
  _Atomic(void *) payloads[PAYLOAD_COUNT];
  _Atomic uint16_t flags;

  bool counted_as_dying;
  uint8_t disposable;  // A bit for each payload that is a Disposable.
  uint32_t count;
  int32_t detail;
  Kind kind;
  const char *creator;
  HandleDeath death;
  Record *next;  // In its bucket while alive, and in the queue of the dead after.
  Record *first_dependent[BOND_COUNT];
  struct {
    Record *next;
    Record **link_to_this;
  } siblings[BOND_COUNT];
};

typedef struct {
  // Destroys under way that will end other records too. Until then those still read as live.
  _Alignas(64) _Atomic uint32_t dying_owners;
  _Atomic(Record *) chunks[CHUNKS];
  // Live handles by their lowest bits, which spares most checks the way to the record. The first
  // place stays empty, so NO_HANDLE is always found.
  _Atomic Handle roster[ROSTER_PLACES];
} HandleTable;

extern HandleTable handle_table;

static inline Record *record_at(Handle handle) {
  uint32_t index = handle & ((1U << INDEX_BITS) - 1);
  Record *chunk =
      atomic_load_explicit(&handle_table.chunks[index / CHUNK_RECORDS], memory_order_acquire);
  return chunk ? &chunk[index % CHUNK_RECORDS] : NULL;
}

// For a handle that is not on the roster.
bool handle_is_live_by_record(Handle handle);

// The handle itself, if it is on the roster.
static inline Handle handle_on_roster_for(Handle handle) {
  return atomic_load(&handle_table.roster[handle % ROSTER_PLACES]);
}

// Says nothing of its owners. NO_HANDLE passes.
static inline bool handle_is_live_itself(Handle handle) {
  return __builtin_expect(handle_on_roster_for(handle) == handle, 1) ||
         handle_is_live_by_record(handle);
}

// handle_payload with no call, for a guarded handle. NULL also while it is being destroyed.
static inline void *handle_live_payload(Handle handle, Payload which) {
  const Record *record = handle ? record_at(handle) : NULL;
  bool live = record && atomic_load(&record->status) == (handle << 2 | HANDLE_LIVE);
  return live ? atomic_load(&record->payloads[which]) : NULL;
}

// Whether it is live itself, and plainly holds the range. False leaves that open.
static inline bool handle_surely_holds(Handle handle, uint64_t address, uint64_t bytes) {
  const Record *record = handle ? record_at(handle) : NULL;
  if (!record) return false;
  uint64_t offset = address - atomic_load(&record->address);
  uint64_t size = atomic_load(&record->size);
  return offset < size && bytes <= size - offset &&
         !(atomic_load(&record->flags) & HANDLE_VIRTUAL) &&
         atomic_load(&record->status) == (handle << 2 | HANDLE_LIVE);
}

// While this is false, a record that is live itself has live owners too.
static inline bool handle_owners_are_dying(void) {
  return atomic_load(&handle_table.dying_owners) != 0;
}

#endif
