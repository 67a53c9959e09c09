// How a kernel that goes wrong ends, and what the report says.
#include "rig.h"

#define PRINTF ".extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 values);"
#define HEAP                                                \
  ".extern .func (.param .b64 p) malloc(.param .b64 size);" \
  ".extern .func free(.param .b64 p);"

static void faults(const char *declarations, const char *body, PtxOutcome outcome,
                   const char *part) {
  Rig rig;
  rig_open_kernel(&rig, declarations, body);
  PtxOutcome actual = rig_run(&rig, 0, 1, 64);
  CHECK_CONTAINS(actual == PTX_COMPLETED ? body : rig.fault.message, part);
  CHECK_EQUAL(outcome, actual);
  rig_close(&rig);
}

static void reports_thread_allocation_and_line(void) {
  Rig rig;
  rig_open_kernel(&rig, ".file 1 \"blur.cu\" .file 2 \"atomics.h\"",
                  "setp.eq.u32 %p0, %b, 2; setp.eq.and.u32 %p0, %t, 37, %p0;\n"
                  ".loc 1 12 3\n.loc 2 99 1, function_name $L__info_string0, inlined_at 1 12 3\n"
                  "@%p0 st.global.u32 [%out+16392], 1;");
  CHECK_EQUAL(PTX_ILLEGAL_ADDRESS, rig_run(&rig, 0, 4, 64));
  CHECK_CONTAINS(rig.fault.message, "kernel k, block (2, 0, 0), thread (37, 0, 0) writes 4 bytes");
  CHECK_CONTAINS(rig.fault.message, "8 bytes past the end of the nearest allocation (the words");
  CHECK_CONTAINS(rig.fault.message, "atomics.h:99, inlined at blur.cu:12 (PTX line 8)");
  CHECK_EQUAL((uintptr_t)rig.words + 16392, rig.fault.address);
  CHECK_EQUAL(37, rig.fault.thread[0]);
  rig_close(&rig);
}

static void checks_every_space(void) {
  const PtxOutcome illegal = PTX_ILLEGAL_ADDRESS;
  faults("", "ld.global.u32 %r0, [0];", illegal, "null pointer");
  faults("", "ld.u32 %r0, [%own+-4];", illegal, "4 bytes before");
  faults("", "ld.u32 %r0, [%own+16132];", illegal, "thread (63, 0, 0)");
  faults("", "atom.add.u32 %r0, [%out+16384], 1;", illegal, "-lineinfo");
  faults(".global .b8 a[12];", "ld.global.v2.u32 {%r0, %r1}, [a+8];", illegal, "8 bytes into");
  faults(".const .b8 a[4];", "ld.const.u32 %r0, [a+4];", illegal, "(a, 4 bytes");
  faults(".shared .b8 a[16];", "st.shared.u32 [a+16], 0;", illegal, "offset 16 of shared memory");
  faults(".shared .b8 a[16];", "cvta.shared.u64 %d0, a; st.u8 [%d0+16], 0;", illegal, "shared");
  faults("", ".local .b8 a[16]; st.local.u32 [a+16], 0;", illegal, "offset 16 of local memory");
  faults("", "ld.param.u32 %r0, [words+8];", illegal, "parameter memory, which has 8 bytes");
  faults("", "st.param.u32 [words], 0;", illegal, "read-only");
  faults("", "ld.global.u32 %r0, [%out+2];", PTX_MISALIGNED_ADDRESS, "misaligned address");
  faults("", "st.v2.u32 [%own], {%t, %t};", PTX_MISALIGNED_ADDRESS, "thread (1, 0, 0)");
  faults(PRINTF, "call (%r0), vprintf, (8, 0);", illegal, "reads 1 bytes");
}

static void checks_the_heap(void) {
  faults(HEAP, "call (%d0), malloc, (20); st.u32 [%d0+20], 1;", PTX_ILLEGAL_ADDRESS,
         "0 bytes past the end of the nearest allocation (from malloc");
  faults(HEAP, "call (%d0), malloc, (4); st.u32 [%d0], 1; call free, (%d0); st.u32 [%d0], 1;",
         PTX_ILLEGAL_ADDRESS, "writes 4 bytes");
  faults(HEAP, "call (%d0), malloc, (4); call free, (%d0); call free, (%d0);", PTX_ILLEGAL_ADDRESS,
         "already freed");
  faults(HEAP, "call (%d0), malloc, (40000); st.u32 [%d0], 1;", PTX_ILLEGAL_ADDRESS,
         "thread (1, 0, 0) writes 4 bytes at address 0x0");
}

static void finds_barriers_that_never_open(void) {
  faults("", "bar.sync 0, 96;", PTX_DEADLOCK, "barrier 0, which can never be passed");
  faults("", "shr.u32 %r0, %t, 5; bar.sync %r0;", PTX_DEADLOCK, "can never be passed");
  faults("", "setp.lt.u32 %p0, %t, 8; @%p0 barrier.sync 1; @!%p0 barrier.sync 2;", PTX_DEADLOCK,
         "can never be passed");
  faults("", "setp.eq.u32 %p0, %t, 40; @%p0 bar.warp.sync -1; bar.sync 0;", PTX_DEADLOCK,
         "thread (40, 0, 0) waits for the lanes in mask 0xffffffff");
  faults("", "bar.sync 16;", PTX_ILLEGAL_INSTRUCTION, "barrier 16");
}

static void stops_bad_control_flow(void) {
  faults("", "setp.eq.u32 %p0, %t, 9; @%p0 trap;", PTX_TRAPPED, "(9, 0, 0) executes a trap");
  faults(".func f() { call f; }", "call f;", PTX_STACK_OVERFLOW, "stack in a call of f");
  faults(".func f() { .local .b8 a[99999]; call f; }", "call f;", PTX_STACK_OVERFLOW, "stack");
  faults("", "call %out;", PTX_ILLEGAL_INSTRUCTION, "no function");
  faults(".func f(.param .b32 x) {}", "mov.u64 %d0, f; call %d0;", PTX_ILLEGAL_INSTRUCTION,
         "no function");
  faults("", "t: .branchtargets a, a; brx.idx %t, t; a: ret;", PTX_ILLEGAL_INSTRUCTION, "entry 2");
}

static void prints_a_failed_assertion(void) {
  Rig rig;
  rig_open_kernel(&rig,
                  ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c,"
                  ".param .b64 d, .param .b64 e);"
                  ".global .b8 what[2] = {120}, file[2] = {102}, where[2] = {107};",
                  "setp.eq.u32 %p0, %t, 3; @%p0 call __assertfail, (what, file, 7, where, 1);");
  CHECK_EQUAL(PTX_ASSERTION_FAILED, rig_run(&rig, 0, 1, 8));
  CHECK_CONTAINS(rig.printed,
                 "stderr: f:7: k: block: [0,0,0], thread: [3,0,0] Assertion `x` failed.\n");
  CHECK_CONTAINS(rig.fault.message, "thread (3, 0, 0) fails the assertion `x` of f:7");
  rig_close(&rig);
}

int main(void) {
  reports_thread_allocation_and_line();
  checks_every_space();
  checks_the_heap();
  finds_barriers_that_never_open();
  stops_bad_control_flow();
  prints_a_failed_assertion();
  return 0;
}
