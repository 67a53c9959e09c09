// Liveness records. An object, its views and its aliases share one, which links to its owner.
// Reading a record takes no lock and writes nothing; making and ending one take a lock.
#ifndef CU4J_HANDLE_H
#define CU4J_HANDLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A record's index and generation, so that a reused record does not revive old references.
typedef uint64_t Handle;
#define NO_HANDLE ((Handle)0)
// Set in the one Java object that must release the thing. Java leaves it out of what it passes.
#define HANDLE_OWNED ((Handle)1 << 62)

// What a handle stands for. Records only compare these.
typedef struct KindInfo *Kind;
#define ANY_KIND ((Kind)NULL)

#define RELEASE_ALL UINT32_MAX

enum {
  HANDLE_HOST_MEMORY = 1 << 0,  // The CPU may touch it.
  HANDLE_VIRTUAL = 1 << 1,      // A reservation, which may continue in the next one.
  HANDLE_POOLED = 1 << 2,       // The driver still knows the address after it is freed.
  HANDLE_PRIMARY = 1 << 3,
  HANDLE_GREEN = 1 << 4,      // A context whose resources belong to the primary one.
  HANDLE_KEEPS = 1 << 5,      // Java objects are kept alive for it.
  HANDLE_SHARED = 1 << 6,     // A graph has a reference to it or, for a graph, has taken it over.
  HANDLE_UNTRACKED = 1 << 7,  // Make no record.
  HANDLE_WATCHED = 1 << 8,    // Its death is logged, for handle_watched_deaths.
  HANDLE_LENDS = 1 << 9,      // A graph or an executable that has had user objects of ours.
};

typedef struct {
  uint64_t address;
  uint64_t size;   // 0 when unknown
  Handle owner;    // It dies with this,
  Handle context;  // and with this.
  const char *creator;
  Kind kind;
  uint32_t count;  // The references that we hold; 0 at creation means 1.
  int32_t detail;  // The device, where releasing needs one.
  uint16_t flags;
} HandleInfo;

typedef enum { HANDLE_LIVE, HANDLE_DYING, HANDLE_DEAD } HandleState;

typedef struct {
  uint64_t address;
  uint64_t size;
  uint16_t flags;
} HandleExtent;

typedef struct {
  const char *cause;  // The call that ended it; NULL once the record has been reused.
  Kind kind;          // Of what that call destroyed: this, or an owner.
} HandleDeath;

// A live record of the same thing is out of date, and is ended. NO_HANDLE without memory.
Handle handle_create(const HandleInfo *info);
// Small values, such as texture objects, are unique only in their context.
Handle handle_find(Kind kind, uint64_t address, Handle context);
// Adds `references` to a record that it finds.
Handle handle_find_or_create(const HandleInfo *info, uint32_t references, bool *created);

// The worst state among the record and its owners. The caller's own claim counts as live.
HandleState handle_state(Handle handle, Handle own_claim);
bool handle_depends_on(Handle handle, Handle owner);
// False when it is dead.
bool handle_extent(Handle handle, HandleExtent *extent);
bool handle_info(Handle handle, HandleInfo *info);
// These three give 0 when it is dead.
uint64_t handle_address(Handle handle);
Handle handle_owner(Handle handle);
Handle handle_context(Handle handle);
// The live record that it has owned for the shortest time.
Handle handle_newest_part(Handle owner);
// The newest live record of that kind in the context that has no owner, or the next after `newer`.
Handle handle_next_in_context(Handle context, Kind kind, Handle newer);
// Also for a dead handle, until its record is reused.
Kind handle_kind(Handle handle, Kind otherwise);
// For a dead handle; `extent` is what it had, or zeros once the record has been reused.
HandleDeath handle_death(Handle handle, HandleExtent *extent);

void handle_set_flags(Handle handle, uint16_t flags);
void handle_set_owner(Handle handle, Handle owner);
void handle_retain(Handle handle, uint32_t references);
// Takes references without ending the record. False, and no change, when it has too few.
bool handle_take(Handle handle, uint32_t references, uint32_t *left);

typedef enum { CLAIM_MARKED, CLAIM_RELEASED, CLAIM_CONTENDED, CLAIM_DEAD } Claim;

// Takes references. Where they would be the last, marks the record as dying instead, and
// handle_kill or handle_unclaim must follow.
Claim handle_claim(Handle handle, uint32_t references, const char *cause);
void handle_unclaim(Handle handle);
// Ends the record and all that it owns.
void handle_kill(Handle handle, const char *cause);
// Ends what was made in a context, and leaves the context.
void handle_kill_contents(Handle context, const char *cause);
// Never 0, and grows by one whenever a record with HANDLE_WATCHED ends.
uint64_t handle_watched_deaths(void);
enum { REMEMBERED_DEATHS = 256 };
// The record whose end made that count leave `number`; NO_HANDLE once it is too long ago.
Handle handle_watched_death(uint64_t number);
// The next handle whose kept Java objects can go, or NO_HANDLE.
Handle handle_take_orphan(void);

// Blocks from malloc that are freed with the record.
typedef enum { PAYLOAD_NAME, PAYLOAD_DETAILS, PAYLOAD_LOANS, PAYLOAD_COUNT } Payload;

// The start of a payload that is more than one block. `dispose` may use no handle.
typedef struct Disposable {
  void (*dispose)(struct Disposable *payload);
} Disposable;

// Only valid while the handle is guarded, and no longer once the library has destroyed the thing:
// another thread may then get its address, which ends the record.
void *handle_payload(Handle handle, Payload which);
// Gives the block that the record has afterwards, and frees `block` if that is another.
void *handle_attach(Handle handle, Payload which, void *block);
void *handle_attach_disposable(Handle handle, Payload which, Disposable *payload);
// Safe without a guard. False when there is no name.
bool handle_copy_name(Handle handle, char *name, size_t size);

#endif
