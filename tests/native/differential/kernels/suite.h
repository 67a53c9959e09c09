// What the suite's program and its kernels share. The program puts it before each file of kernels.
#ifndef CU4J_TESTS_DIFFERENTIAL_SUITE_H
#define CU4J_TESTS_DIFFERENTIAL_SUITE_H

enum { BLOCKS = 8, BLOCK_THREADS = 128, THREADS = BLOCKS * BLOCK_THREADS, COLUMNS = 96 };
enum { SCRATCH_WORDS = 4096, DYNAMIC_SHARED_BYTES = 4096 };

// One thread's operands: edge cases in all pairs for the first threads, then random ones.
typedef struct {
  unsigned long long q[3];
  double d[3];
  float f[3];
  unsigned w[3];
  unsigned halves[3];
  unsigned bfloats[3];
} Input;

typedef struct {
  signed char tag;
  double scale;
  short table[5];
} Settings;

// How far a column may differ. With `precision` 0 it may not differ at all.
typedef struct {
  int precision;  // in bits
  float ulps;
  float absolute;
  int unused;
} Bound;

typedef struct {
  unsigned long long values[COLUMNS][THREADS];
  unsigned scratch[SCRATCH_WORDS];
  Bound bounds[COLUMNS];
} Output;

#ifdef __CUDACC__
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef long long s64;

// Each result that a thread puts goes into the next column. All NaNs count as one.
struct Results {
  Output *output;
  int thread;
  int column;

  __device__ void put(u64 value) { output->values[column++][thread] = value; }
  __device__ void put(s64 value) { put((u64)value); }
  __device__ void put(u32 value) { put((u64)value); }
  __device__ void put(int value) { put((u32)value); }
  __device__ void put(float value) { put(value != value ? ~0U : __float_as_uint(value)); }
  __device__ void put(double value) { put(value != value ? -1 : __double_as_longlong(value)); }

  template <typename Real>
  __device__ void near(Real value, float ulps, float absolute = 0) {
    output->bounds[column] = Bound{sizeof(Real) == 4 ? 24 : 53, ulps, absolute, 0};
    put(value);
  }
};

#define KERNEL(name)                                                                       \
  static __device__ __forceinline__ void name##_body(const Input &in, Results &out, int i, \
                                                     u32 *scratch);                        \
  extern "C" __global__ void name(const Input *inputs, Output *output) {                   \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                         \
    Results results = {output, i, 0};                                                      \
    name##_body(inputs[i], results, i, output->scratch);                                   \
  }                                                                                        \
  static __device__ __forceinline__ void name##_body(const Input &in, Results &out, int i, \
                                                     u32 *scratch)

// Puts the result of one instruction. H, W, Q, F and D name the types of result and operands.
#define TYPE_H u16
#define TYPE_W u32
#define TYPE_Q u64
#define TYPE_F float
#define TYPE_D double
#define LETTER_H "h"
#define LETTER_W "r"
#define LETTER_Q "l"
#define LETTER_F "f"
#define LETTER_D "d"
#define OPERAND(T, value) LETTER_##T((TYPE_##T)(value))
#define PTX(R, text, ...)                                      \
  {                                                            \
    TYPE_##R result;                                           \
    asm volatile(text : "=" LETTER_##R(result) : __VA_ARGS__); \
    out.put(result);                                           \
  }
#define OP1(name, R, A, x) PTX(R, name " %0, %1;", OPERAND(A, (x)[0]))
#define OP2(name, R, A, x) PTX(R, name " %0, %1, %2;", OPERAND(A, (x)[0]), OPERAND(A, (x)[1]))
#define OP3(name, R, A, x) \
  PTX(R, name " %0, %1, %2, %3;", OPERAND(A, (x)[0]), OPERAND(A, (x)[1]), OPERAND(R, (x)[2]))
#endif

#endif
