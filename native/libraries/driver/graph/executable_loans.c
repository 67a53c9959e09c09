#include "executable_loans.h"

#include <stdlib.h>

#include "context.h"
#include "graph_capture.h"
#include "java.h"
#include "keep.h"
#include "map.h"
#include "os.h"
#include "trampolines.h"

typedef struct Loan {
  struct Loan *next;
  jlong id;
  uint64_t first_launch;  // The launches from this one use it,
  uint64_t end_launch;    // up to but without this one.
} Loan;

// An executable's payload. Its launches never overlap, so they finish in their order.
typedef struct {
  Disposable disposable;
  _Atomic uint32_t references;  // The record's, each launch's in flight, and a destroy's.
  OsMutex lock;
  Map current;  // Each node's list.
  Loan *first_replaced;
  Loan *last_replaced;
  uint64_t begun;
  uint64_t finished;
} Ledger;

// The ids are also tied to the context, which lets go of any that are left here.
static void free_loans(Loan *loan) {
  for (Loan *next = NULL; loan; loan = next) {
    next = loan->next;
    free(loan);
  }
}

static void unreference(Disposable *payload) {
  Ledger *ledger = (Ledger *)payload;
  if (atomic_fetch_sub(&ledger->references, 1) > 1) return;
  for (size_t i = 0; i < ledger->current.capacity; i++) {
    free_loans((Loan *)ledger->current.entries[i].value);
  }
  free_loans(ledger->first_replaced);
  map_free(&ledger->current);
  os_mutex_destroy(&ledger->lock);
  free(ledger);
}

static Ledger *make_ledger(Handle executable) {
  Ledger *ledger = calloc(1, sizeof *ledger);
  if (!ledger) return NULL;
  ledger->disposable.dispose = unreference;
  ledger->references = 1;
  os_mutex_init(&ledger->lock);
  return handle_attach_disposable(executable, PAYLOAD_LOANS, &ledger->disposable);
}

// Queues those that a launch in flight uses, and adds the others to `unused`.
static void replace(Ledger *ledger, Loan *loan, Loan **unused) {
  for (Loan *next = NULL; loan; loan = next) {
    next = loan->next;
    loan->end_launch = ledger->begun;
    if (loan->first_launch == ledger->begun || ledger->finished == ledger->begun) {
      loan->next = *unused;
      *unused = loan;
    } else {
      loan->next = NULL;
      *(ledger->first_replaced ? &ledger->last_replaced->next : &ledger->first_replaced) = loan;
      ledger->last_replaced = loan;
    }
  }
}

static void release(Call *call, Loan *unused) {
  for (const Loan *loan = unused; loan; loan = loan->next) {
    java_long(call, &upcalls[UPCALL_RELEASE], loan->id);
  }
  free_loans(unused);
}

static Loan *lend(Call *call, uint64_t first_launch) {
  Loan *loans = NULL;
  for (const Lent *lent = keep_lent(call); lent; lent = lent->next) {
    Loan *loan = malloc(sizeof *loan);
    if (!loan) continue;
    *loan = (Loan){loans, lent->id, first_launch, 0};
    loans = loan;
  }
  return loans;
}

void loans_executable_changed(Call *call, Handle executable, CUgraphNode node) {
  Ledger *ledger = handle_payload(executable, PAYLOAD_LOANS);
  if (keep_lent(call)) {
    Handle context = handle_context(executable);
    keep_tie(call, context ? context : context_current(call->thread), KEEP_UNTIL_OWNER_DIES);
    if (executable && !ledger) ledger = make_ledger(executable);
  }
  if (!ledger) return;
  Loan *unused = NULL;
  os_mutex_lock(&ledger->lock);
  replace(ledger, (Loan *)map_take(&ledger->current, (uint64_t)node), &unused);
  Loan *loans = lend(call, ledger->begun);
  if (!map_put(&ledger->current, (uint64_t)node, (uint64_t)loans)) free_loans(loans);
  os_mutex_unlock(&ledger->lock);
  release(call, unused);
}

static void replace_all(Call *call, Ledger *ledger) {
  Loan *unused = NULL;
  os_mutex_lock(&ledger->lock);
  for (size_t i = 0; i < ledger->current.capacity; i++) {
    replace(ledger, (Loan *)ledger->current.entries[i].value, &unused);
  }
  map_free(&ledger->current);
  os_mutex_unlock(&ledger->lock);
  release(call, unused);
}

void loans_executable_updated(Call *call, Handle executable) {
  Ledger *ledger = handle_payload(executable, PAYLOAD_LOANS);
  if (ledger) replace_all(call, ledger);
}

static void finish_ending(Call *call, void *data) {
  Ledger *ledger = *(Ledger **)data;
  if (call_ok(call)) replace_all(call, ledger);
  unreference(&ledger->disposable);
}

void loans_executable_ending(Call *call, Handle executable) {
  Ledger *ledger = handle_payload(executable, PAYLOAD_LOANS);
  Ledger **held =
      ledger ? (Ledger **)call_defer(call, WHEN_DONE, finish_ending, sizeof(Ledger *)) : NULL;
  if (!held) return;
  atomic_fetch_add(&ledger->references, 1);
  *held = ledger;
}

static Loan *take_finished(Ledger *ledger) {
  os_mutex_lock(&ledger->lock);
  Loan *loan = ledger->first_replaced;
  if (loan && loan->end_launch > ledger->finished) loan = NULL;
  if (loan) ledger->first_replaced = loan->next;
  os_mutex_unlock(&ledger->lock);
  return loan;
}

static void CUDA_CB launch_finished(void *data) {
  Ledger *ledger = data;
  os_mutex_lock(&ledger->lock);
  ledger->finished++;
  os_mutex_unlock(&ledger->lock);
  for (Loan *loan = take_finished(ledger); loan; loan = take_finished(ledger)) {
    trampoline_release((void *)loan->id);
    free(loan);
  }
  unreference(&ledger->disposable);
}

// Gives whether the launch uses any loan, and then counts it.
static bool begin_launch(Ledger *ledger) {
  os_mutex_lock(&ledger->lock);
  bool lends = ledger->current.count > 0;
  ledger->begun += lends;
  os_mutex_unlock(&ledger->lock);
  return lends;
}

void loans_launched(Handle executable, CUstream stream) {
  Ledger *ledger = handle_payload(executable, PAYLOAD_LOANS);
  // A launch that is captured, or that we cannot follow, never counts as finished.
  if (!ledger || !begin_launch(ledger) || stream_is_capturing(stream)) return;
  atomic_fetch_add(&ledger->references, 1);
  if (DRIVER(cuLaunchHostFunc)(stream, launch_finished, ledger) != CUDA_SUCCESS) {
    unreference(&ledger->disposable);
  }
}
