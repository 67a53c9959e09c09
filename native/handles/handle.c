#include "handle.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "handle_record.h"
#include "os.h"

enum {
  // A dead record can say what ended it until this many others have died.
  QUARANTINE = 4096,
  SMALLEST_ADDRESS = 65536,
  FIRST_BUCKETS = 1024,
};

typedef struct Orphan {
  struct Orphan *next;
  Handle handle;
} Orphan;

HandleTable handle_table;

static OsMutex lock = OS_MUTEX_INIT;
static uint32_t record_count;
static Record **buckets;
static size_t bucket_count;
static size_t live_count;
static Record *oldest_dead;
static Record *newest_dead;
static size_t dead_count;
static _Atomic(Orphan *) orphans;
static _Atomic uint64_t watched_deaths = 1;
static Handle latest_deaths[REMEMBERED_DEATHS];

#define PEEK(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define POKE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static Handle handle_of(const Record *record) { return PEEK(record->status) >> 2; }

static HandleState own_state(const Record *record, Handle handle) {
  uint64_t status = record ? atomic_load(&record->status) : 0;
  return handle && status >> 2 == handle ? (HandleState)(status & 3) : HANDLE_DEAD;
}

static Record *alive(Handle handle) {
  Record *record = record_at(handle);
  return own_state(record, handle) == HANDLE_DEAD ? NULL : record;
}

bool handle_is_live_by_record(Handle handle) {
  return own_state(record_at(handle), handle) == HANDLE_LIVE;
}

static inline void publish(Record *record, Handle handle, HandleState state) {
  _Atomic Handle *place = &handle_table.roster[handle % ROSTER_PLACES];
  if (state != HANDLE_LIVE && PEEK(*place) == handle)
    atomic_store_explicit(place, NO_HANDLE, memory_order_release);
  atomic_store_explicit(&record->status, handle << 2 | state, memory_order_release);
  if (state == HANDLE_LIVE && place != handle_table.roster)
    atomic_store_explicit(place, handle, memory_order_release);
}

HandleState handle_state(Handle handle, Handle own_claim) {
  HandleState worst = HANDLE_LIVE;
  while (handle) {
    const Record *record = record_at(handle);
    HandleState state = own_state(record, handle);
    if (state == HANDLE_DEAD) return HANDLE_DEAD;
    if (state == HANDLE_DYING && handle != own_claim) worst = HANDLE_DYING;
    Handle context = PEEK(record->context);
    if (context && context != own_claim && own_state(record_at(context), context) != HANDLE_LIVE) {
      worst = HANDLE_DYING;
    }
    handle = PEEK(record->owner);
  }
  return worst;
}

bool handle_depends_on(Handle handle, Handle owner) {
  for (const Record *record = alive(handle); record; record = alive(handle)) {
    if (handle == owner || PEEK(record->context) == owner) return true;
    handle = PEEK(record->owner);
  }
  return false;
}

static HandleExtent extent_of(const Record *record) {
  return (HandleExtent){PEEK(record->address), PEEK(record->size), PEEK(record->flags)};
}

bool handle_extent(Handle handle, HandleExtent *extent) {
  const Record *record = alive(handle);
  if (!record) return false;
  *extent = extent_of(record);
  return alive(handle) != NULL;
}

uint64_t handle_address(Handle handle) {
  HandleExtent extent;
  return handle_extent(handle, &extent) ? extent.address : 0;
}

Handle handle_owner(Handle handle) {
  const Record *record = alive(handle);
  return record ? PEEK(record->owner) : NO_HANDLE;
}

Handle handle_context(Handle handle) {
  const Record *record = alive(handle);
  return record ? PEEK(record->context) : NO_HANDLE;
}

static Record **bucket_of(uint64_t address) {
  return &buckets[(address * 0x9E3779B97F4A7C15U >> 32) & (bucket_count - 1)];
}

static void add_to_bucket(Record *record) {
  Record **bucket = bucket_of(PEEK(record->address));
  record->next = *bucket;
  *bucket = record;
}

static bool make_room_in_buckets(void) {
  if (live_count < bucket_count) return true;
  size_t old_count = bucket_count;
  Record **old = buckets;
  size_t count = old_count ? 2 * old_count : FIRST_BUCKETS;
  Record **grown = (Record **)calloc(count, sizeof(Record *));
  if (!grown) return old != NULL;
  buckets = grown;
  bucket_count = count;
  for (size_t i = 0; i < old_count; i++) {
    while (old[i]) {
      Record *record = old[i];
      old[i] = record->next;
      add_to_bucket(record);
    }
  }
  free((void *)old);
  return true;
}

static Record *lookup(Kind kind, uint64_t address, Handle context) {
  bool small = address < SMALLEST_ADDRESS;
  if (!buckets || (small && kind == ANY_KIND)) return NULL;
  for (Record *record = *bucket_of(address); record; record = record->next) {
    if (PEEK(record->address) == address && (kind == ANY_KIND || record->kind == kind) &&
        (!small || PEEK(record->context) == context)) {
      return record;
    }
  }
  return NULL;
}

static void unbind(Record *record, Bond bond) {
  Record *next = record->siblings[bond].next;
  Record **link = record->siblings[bond].link_to_this;
  if (!link) return;
  *link = next;
  if (next) next->siblings[bond].link_to_this = link;
  record->siblings[bond].link_to_this = NULL;
}

static void count_if_dying(Record *owner) {
  if (owner->counted_as_dying || own_state(owner, handle_of(owner)) != HANDLE_DYING) return;
  owner->counted_as_dying = true;
  atomic_fetch_add(&handle_table.dying_owners, 1);
}

static void uncount(Record *owner) {
  if (owner->counted_as_dying) atomic_fetch_sub(&handle_table.dying_owners, 1);
  owner->counted_as_dying = false;
}

// Gives the holder's handle, or NO_HANDLE if it is dead.
static Handle bind_to(Record *record, Bond bond, Handle holder_handle) {
  Record *holder = alive(holder_handle);
  if (!holder) return NO_HANDLE;
  count_if_dying(holder);
  Record *next = holder->first_dependent[bond];
  if (next) next->siblings[bond].link_to_this = &record->siblings[bond].next;
  record->siblings[bond].next = next;
  record->siblings[bond].link_to_this = &holder->first_dependent[bond];
  holder->first_dependent[bond] = record;
  return holder_handle;
}

static void orphan_kept_objects(Record *record) {
  if (!(PEEK(record->flags) & HANDLE_KEEPS)) return;
  Orphan *orphan = malloc(sizeof *orphan);
  if (!orphan) return;
  *orphan = (Orphan){PEEK(orphans), handle_of(record)};
  POKE(orphans, orphan);
}

static void free_payload(void *payload, bool disposable) {
  if (payload && disposable) {
    ((Disposable *)payload)->dispose(payload);
  } else if (payload) {
    free(payload);
  }
}

static void log_death(Handle handle) {
  latest_deaths[PEEK(watched_deaths) % REMEMBERED_DEATHS] = handle;
  atomic_fetch_add(&watched_deaths, 1);
}

static void end(Record *record, HandleDeath death) {
  Handle handle = handle_of(record);
  publish(record, handle, HANDLE_DEAD);
  if (PEEK(record->flags) & HANDLE_WATCHED) log_death(handle);
  record->death = death;
  for (Bond bond = 0; bond < BOND_COUNT; bond++) unbind(record, bond);
  for (Bond bond = 0; bond < BOND_COUNT; bond++) {
    while (record->first_dependent[bond]) end(record->first_dependent[bond], death);
  }
  orphan_kept_objects(record);
  for (int i = 0; i < PAYLOAD_COUNT; i++) {
    free_payload(PEEK(record->payloads[i]), record->disposable >> i & 1);
    POKE(record->payloads[i], NULL);
  }
  record->disposable = 0;
  Record **link = bucket_of(PEEK(record->address));
  while (*link != record) link = &(*link)->next;
  *link = record->next;
  live_count--;

  record->next = NULL;
  *(newest_dead ? &newest_dead->next : &oldest_dead) = record;
  newest_dead = record;
  dead_count++;
  uncount(record);
}

static Record *unused_record(Handle *handle) {
  if (dead_count > QUARANTINE) {
    Record *record = oldest_dead;
    oldest_dead = record->next;
    // The quarantine is far larger than the nearest cache.
    for (size_t at = 0; at <= sizeof(Record); at += 64)
      __builtin_prefetch((char *)oldest_dead + at);
    dead_count--;
    *handle = (handle_of(record) + ((Handle)1 << INDEX_BITS)) & (HANDLE_OWNED - 1);
    return record;
  }
  if (record_count % CHUNK_RECORDS == 0) {
    bool full = record_count / CHUNK_RECORDS == CHUNKS;
    Record *chunk = full ? NULL : calloc(CHUNK_RECORDS, sizeof(Record));
    if (!chunk) return NULL;
    atomic_store(&handle_table.chunks[record_count / CHUNK_RECORDS], chunk);
    // The first would have no place on the roster.
    if (record_count == 0) record_count++;
  }
  *handle = (Handle)1 << INDEX_BITS | record_count++;
  return record_at(*handle);
}

// The driver hands out an address again as soon as it is free, which may be before its destroyer
// has come back to end the record.
static void end_replaced(Record *record) {
  bool dying = own_state(record, handle_of(record)) == HANDLE_DYING;
  end(record, dying ? record->death : (HandleDeath){"another call", record->kind});
}

static Handle create(const HandleInfo *info, Record *replaced) {
  if (replaced) end_replaced(replaced);
  Handle handle = NO_HANDLE;
  Record *record = make_room_in_buckets() ? unused_record(&handle) : NULL;
  if (!record) return NO_HANDLE;
  POKE(record->context, bind_to(record, BOND_CONTEXT, info->context));
  POKE(record->address, info->address);
  POKE(record->size, info->size);
  POKE(record->flags, info->flags);
  record->kind = info->kind;
  record->count = info->count ? info->count : 1;
  record->detail = info->detail;
  record->creator = info->creator;
  POKE(record->owner, bind_to(record, BOND_OWNER, info->owner));
  add_to_bucket(record);
  live_count++;
  publish(record, handle, HANDLE_LIVE);
  return handle;
}

__attribute__((flatten)) Handle handle_create(const HandleInfo *info) {
  os_mutex_lock(&lock);
  Handle handle = create(info, lookup(info->kind, info->address, info->context));
  os_mutex_unlock(&lock);
  return handle;
}

Handle handle_find(Kind kind, uint64_t address, Handle context) {
  os_mutex_lock(&lock);
  const Record *record = lookup(kind, address, context);
  Handle handle = record ? handle_of(record) : NO_HANDLE;
  os_mutex_unlock(&lock);
  return handle;
}

Handle handle_find_or_create(const HandleInfo *info, uint32_t references, bool *created) {
  os_mutex_lock(&lock);
  Record *record = lookup(info->kind, info->address, info->context);
  *created = !record || (!(info->flags & HANDLE_PRIMARY) &&
                         handle_state(handle_of(record), NO_HANDLE) != HANDLE_LIVE);
  Handle handle = *created ? create(info, record) : handle_of(record);
  if (!*created) record->count += references;
  os_mutex_unlock(&lock);
  return handle;
}

// Takes the lock, and gives the record unless it is dead.
static Record *lock_record(Handle handle) {
  os_mutex_lock(&lock);
  return alive(handle);
}

bool handle_info(Handle handle, HandleInfo *info) {
  const Record *record = lock_record(handle);
  if (record) {
    *info = (HandleInfo){PEEK(record->address), PEEK(record->size), PEEK(record->owner),
                         PEEK(record->context), record->creator,    record->kind,
                         record->count,         record->detail,     PEEK(record->flags)};
  }
  os_mutex_unlock(&lock);
  return record != NULL;
}

Handle handle_newest_part(Handle owner) {
  const Record *record = lock_record(owner);
  const Record *part = record ? record->first_dependent[BOND_OWNER] : NULL;
  Handle handle = part ? handle_of(part) : NO_HANDLE;
  os_mutex_unlock(&lock);
  return handle;
}

Handle handle_next_in_context(Handle context, Kind kind, Handle newer) {
  const Record *record = lock_record(newer ? newer : context);
  if (record) {
    record = newer ? record->siblings[BOND_CONTEXT].next : record->first_dependent[BOND_CONTEXT];
  }
  while (record && (record->kind != kind || PEEK(record->owner))) {
    record = record->siblings[BOND_CONTEXT].next;
  }
  Handle handle = record ? handle_of(record) : NO_HANDLE;
  os_mutex_unlock(&lock);
  return handle;
}

HandleDeath handle_death(Handle handle, HandleExtent *extent) {
  os_mutex_lock(&lock);
  const Record *record = record_at(handle);
  bool remembered = record && handle_of(record) == handle;
  HandleDeath death = remembered ? record->death : (HandleDeath){NULL, ANY_KIND};
  *extent = remembered ? extent_of(record) : (HandleExtent){0};
  os_mutex_unlock(&lock);
  return death;
}

Kind handle_kind(Handle handle, Kind otherwise) {
  os_mutex_lock(&lock);
  const Record *record = record_at(handle);
  Kind kind = record && handle_of(record) == handle ? record->kind : otherwise;
  os_mutex_unlock(&lock);
  return kind;
}

void handle_set_flags(Handle handle, uint16_t flags) {
  HandleExtent extent;
  if (!handle_extent(handle, &extent) || (extent.flags & flags) == flags) return;
  Record *record = lock_record(handle);
  if (record) POKE(record->flags, PEEK(record->flags) | flags);
  os_mutex_unlock(&lock);
}

void handle_set_owner(Handle handle, Handle owner) {
  Record *record = lock_record(handle);
  if (record && !handle_depends_on(owner, handle_of(record))) {
    unbind(record, BOND_OWNER);
    POKE(record->owner, bind_to(record, BOND_OWNER, owner));
  }
  os_mutex_unlock(&lock);
}

void handle_retain(Handle handle, uint32_t references) {
  Record *record = lock_record(handle);
  if (record) record->count += references;
  os_mutex_unlock(&lock);
}

bool handle_take(Handle handle, uint32_t references, uint32_t *left) {
  Record *record = lock_record(handle);
  bool enough = record && record->count >= references;
  if (enough) record->count -= references;
  *left = record ? record->count : 0;
  os_mutex_unlock(&lock);
  return enough;
}

__attribute__((flatten)) Claim handle_claim(Handle handle, uint32_t references, const char *cause) {
  Record *record = lock_record(handle);
  Claim claim = CLAIM_MARKED;
  if (!record) {
    claim = CLAIM_DEAD;
  } else if (handle_state(handle, NO_HANDLE) != HANDLE_LIVE) {
    claim = CLAIM_CONTENDED;
  } else if (record->count > references) {
    record->count -= references;
    claim = CLAIM_RELEASED;
  } else {
    record->death = (HandleDeath){cause, record->kind};
    publish(record, handle, HANDLE_DYING);
    // Sequentially consistent, as is a user's publishing: one of the two sees the other.
    atomic_thread_fence(memory_order_seq_cst);
    if (record->first_dependent[BOND_OWNER] || record->first_dependent[BOND_CONTEXT]) {
      count_if_dying(record);
    }
  }
  os_mutex_unlock(&lock);
  return claim;
}

void handle_unclaim(Handle handle) {
  Record *record = lock_record(handle);
  if (record) {
    publish(record, handle, HANDLE_LIVE);
    uncount(record);
  }
  os_mutex_unlock(&lock);
}

__attribute__((flatten)) void handle_kill(Handle handle, const char *cause) {
  Record *record = lock_record(handle);
  if (record) end(record, (HandleDeath){cause, record->kind});
  os_mutex_unlock(&lock);
}

void handle_kill_contents(Handle context, const char *cause) {
  Record *record = lock_record(context);
  if (record) {
    while (record->first_dependent[BOND_CONTEXT]) {
      end(record->first_dependent[BOND_CONTEXT], (HandleDeath){cause, record->kind});
    }
    orphan_kept_objects(record);
  }
  os_mutex_unlock(&lock);
}

uint64_t handle_watched_deaths(void) { return atomic_load(&watched_deaths); }

Handle handle_watched_death(uint64_t number) {
  os_mutex_lock(&lock);
  bool remembered = PEEK(watched_deaths) - number <= REMEMBERED_DEATHS;
  Handle handle = remembered ? latest_deaths[number % REMEMBERED_DEATHS] : NO_HANDLE;
  os_mutex_unlock(&lock);
  return handle;
}

Handle handle_take_orphan(void) {
  if (!PEEK(orphans)) return NO_HANDLE;
  os_mutex_lock(&lock);
  Orphan *orphan = PEEK(orphans);
  if (orphan) POKE(orphans, orphan->next);
  os_mutex_unlock(&lock);
  Handle handle = orphan ? orphan->handle : NO_HANDLE;
  free(orphan);
  return handle;
}

void *handle_payload(Handle handle, Payload which) {
  Record *record = alive(handle);
  return record ? atomic_load(&record->payloads[which]) : NULL;
}

static void *attach(Handle handle, Payload which, void *block, bool disposable) {
  Record *record = lock_record(handle);
  if (record && block && !PEEK(record->payloads[which])) {
    record->disposable |= (uint8_t)(disposable << which);
    atomic_store(&record->payloads[which], block);
  }
  void *kept = record ? PEEK(record->payloads[which]) : NULL;
  os_mutex_unlock(&lock);
  if (kept != block) free_payload(block, disposable);
  return kept;
}

void *handle_attach(Handle handle, Payload which, void *block) {
  return attach(handle, which, block, false);
}

void *handle_attach_disposable(Handle handle, Payload which, Disposable *payload) {
  return attach(handle, which, payload, true);
}

bool handle_copy_name(Handle handle, char *name, size_t size) {
  const Record *record = lock_record(handle);
  const char *known = record ? PEEK(record->payloads[PAYLOAD_NAME]) : NULL;
  if (known) (void)snprintf(name, size, "%s", known);
  os_mutex_unlock(&lock);
  return known != NULL;
}
