// Memory, calls, control flow, barriers, atomics and warps, as programs use them.

__device__ int PRIMES[8] = {2, 3, 5, 7, 11, 13};
__device__ const int *SOME_PRIME = &PRIMES[2];
__constant__ double WEIGHTS[2][3] = {{0.25, -1.5, 3}, {1e-300, 7}};
__device__ const char *NAMES[] = {"zero", "one", "three"};

KERNEL(module_variables) {
  out.put(PRIMES[i % 8] + SOME_PRIME[i % 3]);
  out.put(WEIGHTS[i % 2][i % 3]);
  out.put(NAMES[i % 3][i % 4]);
}

KERNEL(narrow_and_vector_memory) {
  const char *bytes = (const char *)&in;
  out.put((s64)((const signed char *)bytes)[i % 64]);
  out.put((s64)((const short *)bytes)[i % 32]);
  out.put((s64)__ldg((const int *)bytes + i % 16));
  out.put(__ldcv((const u16 *)bytes + i % 32));
  char4 c = *(const char4 *)bytes;
  uint4 w = __ldcs((const uint4 *)bytes);
  double2 d = *(const double2 *)(bytes + 32);
  out.put(c.x * c.y - c.z * c.w);
  out.put(d.x + d.y);
  ((short4 *)scratch)[i] = make_short4(w.w, w.z, w.y, w.x);
  ((uchar2 *)(scratch + 2048))[i] = make_uchar2(c.w, c.y);
}

KERNEL(insertion_sort_in_local_memory) {
  u32 values[24];
  int count = 1 + i % 24;
  u32 state = in.w[0];
  for (int n = 0; n < count; n++) {
    state = state * 1664525 + 1013904223;
    int at = n;
    for (; at > 0 && values[at - 1] > state; at--) values[at] = values[at - 1];
    values[at] = state;
  }
  for (int n = 0; n < count; n += 3) out.put(values[n]);
}

__device__ __noinline__ u32 bump(u32 *place, u32 amount) { return *place += amount; }

KERNEL(generic_pointers) {
  __shared__ u32 shared[BLOCK_THREADS];
  u32 local[2] = {5, 6};
  shared[threadIdx.x] = 7;
  u32 *places[] = {&shared[threadIdx.x], &local[i & 1], &scratch[i]};
  u32 *place = places[in.w[0] % 3];
  out.put(bump(place, in.w[1]));
  out.put(__isShared(place) + 2 * __isLocal(place) + 4 * __isGlobal(place));
  out.put(shared[threadIdx.x] ^ local[0] ^ local[1]);
}

struct Mixed {
  char tag;
  double weight;
  short parts[5];
};

__device__ __noinline__ Mixed blend(Mixed a, Mixed b, int at) {
  a.parts[at] += b.parts[4 - at];
  a.weight = a.weight * b.weight + b.tag;
  return a;
}

KERNEL(structs_by_value) {
  Mixed a = {(char)(i % 100), in.d[0], {1, 2, 3, 4, 5}};
  Mixed b = {'b', in.d[1], {(short)i, 7, 8, 9, (short)in.w[0]}};
  Mixed c = blend(blend(a, b, i % 5), a, i % 3);
  out.put(c.weight);
  for (short part : c.parts) out.put(part + c.tag);
}

__device__ __noinline__ u32 fibonacci(u32 n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL(recursion) { out.put(fibonacci(i % 7)); }

__device__ __noinline__ u32 twice(u32 x) { return 2 * x; }
__device__ __noinline__ u32 squared(u32 x) { return x * x; }
__device__ u32 (*FUNCTIONS[])(u32) = {twice, squared, fibonacci};

KERNEL(function_pointers) { out.put(FUNCTIONS[in.w[0] % 3](FUNCTIONS[i % 2](i % 3))); }

struct Shape {
  __device__ virtual float area() const = 0;
};
struct Square : Shape {
  float side;
  __device__ float area() const override { return side * side; }
};
struct Disc : Shape {
  float radius;
  __device__ float area() const override { return 3.14159F * radius * radius; }
};
__device__ __noinline__ float area_of(const Shape &shape) { return shape.area(); }

KERNEL(virtual_calls) {
  Square square;
  Disc disc;
  square.side = in.f[0];
  disc.radius = in.f[1];
  out.put(area_of(i % 3 ? (const Shape &)square : disc));
}

KERNEL(linked_list_on_the_heap) {
  struct Node {
    Node *next;
    u32 value;
  } *head = nullptr;
  for (int n = 0; n < i % 4; n++) head = new Node{head, in.w[n]};
  while (head) {
    Node *next = head->next;
    out.put(head->value);
    delete head;
    head = next;
  }
}

KERNEL(collatz) {
  u32 steps = 0;
  for (u64 n = i + 1; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  out.put(steps);
}

KERNEL(mandelbrot) {
  float x = 0, y = 0, cx = i % 32 * 0.09F - 2, cy = i / 32 * 0.07F - 1.1F;
  int n = 0;
  for (; n < 100 && x * x + y * y < 4; n++) {
    float next = fmaf(x, x, cx) - y * y;
    y = fmaf(2 * x, y, cy);
    x = next;
  }
  out.put(n);
  out.put(x);
}

KERNEL(bytecode_switch) {
  u32 value = in.w[0];
  for (u64 program = in.q[1]; program != 0; program >>= 4) {
    switch (program & 15) {
      case 0:
        value += 3;
      case 1:
        value *= 5;
        break;
      case 2:
        value = ~value;
        continue;
      case 3:
        value >>= 1;
        break;
      case 4:
        value ^= in.w[2];
        break;
      case 5:
        value = __brev(value);
        break;
      case 6:
        value -= i;
        break;
      case 7:
        if (value & 1) goto done;
      case 8:
        value = value % 1001;
        break;
      default:
        value++;
    }
    value += 11;
  }
done:
  out.put(value);
}

KERNEL(tree_reduction) {
  __shared__ double sums[BLOCK_THREADS];
  sums[threadIdx.x] = (int)in.w[0] * 0.1;
  for (int stride = BLOCK_THREADS / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) sums[threadIdx.x] += sums[threadIdx.x + stride];
  }
  __syncthreads();
  out.put(sums[0]);
}

KERNEL(bitonic_sort_in_dynamic_shared_memory) {
  extern __shared__ u64 keys[];
  __shared__ char fixed[3];
  u32 t = threadIdx.x;
  if (t < 3) fixed[t] = t + 1;
  keys[t] = in.q[0];
  for (u32 size = 2; size <= BLOCK_THREADS; size *= 2) {
    for (u32 stride = size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      u32 other = t ^ stride;
      if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
        u64 kept = keys[t];
        keys[t] = keys[other];
        keys[other] = kept;
      }
    }
  }
  __syncthreads();
  out.put(keys[t] + fixed[t % 3]);
  PTX(W, "mov.u32 %0, %%dynamic_smem_size;", "n"(0));
}

KERNEL(tiled_product) {
  __shared__ float a[8][16], b[16][17];
  int row = threadIdx.x / 16, column = threadIdx.x % 16;
  a[row][column] = (short)in.w[0] * 0.01F;
  b[row][column] = (short)in.w[1] * 0.01F;
  b[row + 8][column] = (short)in.w[2] * 0.01F;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; k++) sum = fmaf(a[row][k], b[k][column], sum);
  out.put(sum);
}

KERNEL(barrier_votes) {
  out.put(__syncthreads_count(in.w[0] & 1));
  out.put(__syncthreads_and(i != 300) != 0);
  out.put(__syncthreads_or(i == 700) != 0);
}

KERNEL(producer_and_consumer_barriers) {
  __shared__ volatile u32 box[64];
  for (int round = 0; round < 3; round++) {
    if (threadIdx.x < 64) {
      box[threadIdx.x] = in.w[round];
      asm volatile("bar.arrive 1, 128; bar.sync 2, 128;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 128;" ::: "memory");
      out.put(box[127 - threadIdx.x]);
      asm volatile("bar.arrive 2, 128;" ::: "memory");
    }
  }
}

KERNEL(barrier_after_exits) {
  __shared__ u32 box[BLOCK_THREADS];
  if (threadIdx.x >= 70) return;
  box[threadIdx.x] = in.w[0];
  __syncthreads();
  out.put(box[69 - threadIdx.x]);
}

KERNEL(integer_atomics) {
  u32 *cell = scratch + i % 16 * 32;
  atomicAdd(cell, in.w[0]);
  atomicSub(cell + 1, in.w[0]);
  atomicMin((int *)cell + 2, (int)in.w[0]);
  atomicMax(cell + 3, in.w[0]);
  atomicOr(cell + 4, in.w[0] & in.w[1] & 1U << i % 31);
  atomicXor(cell + 5, in.w[0]);
  atomicInc(cell + 6, 10);
  atomicDec(cell + 7, 10);
  atomicAdd((u64 *)cell + 4, in.q[0]);
  atomicMin((s64 *)cell + 5, (s64)in.q[0]);
  atomicMax_system((u64 *)cell + 6, in.q[0]);
  u32 *own = scratch + 1024 + i;
  out.put(atomicExch(own, in.w[0]));
  out.put(atomicCAS(own, in.w[1], in.w[2]));
  out.put(atomicAnd(own, in.w[2]));
  out.put(atomicCAS((u16 *)own + 1, (u16)0, (u16)i));
}

KERNEL(float_atomics) {
  __shared__ float shared[BLOCK_THREADS];
  float *global = (float *)scratch + i;
  double *wide = (double *)(scratch + 1024) + i;
  shared[threadIdx.x] = *global = in.f[0];
  *wide = in.d[0];
  atomicAdd(global, in.f[1]);
  atomicAdd(&shared[threadIdx.x], in.f[1]);
  atomicAdd(wide, in.d[1]);
  out.put(atomicExch(global, 0));
  out.put(shared[threadIdx.x]);
  out.put(__longlong_as_double(atomicExch((u64 *)wide, 0)));
  atomicAdd((float *)scratch + 4000 + i % 8, i % 100);
}

KERNEL(histogram) {
  __shared__ u32 bins[BLOCK_THREADS];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int shift = 0; shift < 64; shift += 8) atomicAdd_block(&bins[in.q[0] >> shift & 127], 1);
  __syncthreads();
  atomicAdd(&scratch[threadIdx.x], bins[threadIdx.x]);
}

KERNEL(spin_lock) {
  if (i % 8 != 0) return;
  while (atomicCAS(scratch, 0, 1) != 0) {
  }
  __threadfence();
  *(volatile u32 *)(scratch + 1) = *(volatile u32 *)(scratch + 1) + in.w[0];
  __threadfence();
  atomicExch(scratch, 0);
}

KERNEL(shuffles) {
  for (int width = 4; width <= 32; width *= 2) {
    out.put(__shfl_sync(~0U, in.w[0], in.w[1], width));
    out.put(__shfl_up_sync(~0U, in.q[0], i % 5, width));
    out.put(__shfl_down_sync(~0U, in.f[0], 3, width));
    out.put(__shfl_xor_sync(~0U, in.d[0], i / 32, width));
  }
  PTX(W, "{.reg .pred p; shfl.sync.up.b32 %0|p, %1, 5, 0, -1; @!p mov.u32 %0, 9;}", "r"(in.w[0]));
}

KERNEL(votes_and_matches) {
  int same;
  out.put(__ballot_sync(~0U, in.w[0] & 1));
  out.put(__all_sync(~0U, in.w[0] != 0));
  out.put(__any_sync(~0U, in.w[0] == 1));
  out.put(__uni_sync(~0U, i < 500));
  out.put(__match_any_sync(~0U, in.w[0] % 5));
  out.put(__match_any_sync(~0U, in.q[1] >> 61 << 40));
  out.put(__match_all_sync(~0U, i / 48, &same));
  out.put(same);
}

KERNEL(warp_reductions) {
  u32 members = i % 32 < 11 ? 0x7ff : ~0x7ffU;
  out.put(__reduce_add_sync(~0U, in.w[0]));
  out.put(__reduce_min_sync(members, (int)in.w[0]));
  out.put(__reduce_max_sync(members, in.w[0]));
  out.put(__reduce_and_sync(members, in.w[0] | in.w[1]));
  out.put(__reduce_or_sync(members, in.w[0] & 1U << i % 32));
  out.put(__reduce_xor_sync(~0U, in.w[0]));
}

KERNEL(divergent_warp_operations) {
  u32 odd = __ballot_sync(~0U, in.w[2] & 1);
  u32 value = in.w[0];
  if (in.w[2] & 1) {
    value = __shfl_sync(odd, value, __ffs(odd) - 1);
    value += __shfl_xor_sync(~0U, value, 7);
  } else {
    value ^= __ballot_sync(~odd, value & 2);
    value -= __shfl_xor_sync(~0U, value, 7);
  }
  out.put(value);
  u32 members = ~0U;
  for (int round = 0; members = __ballot_sync(members, round < i % 7), round < i % 7; round++) {
    value += __shfl_sync(members, value, 31 - __clz(members));
  }
  out.put(value);
}

KERNEL(warp_scan_through_shared_memory) {
  __shared__ u32 sums[BLOCK_THREADS];
  u32 sum = sums[threadIdx.x] = in.w[0];
  for (int step = 1; step < 32; step *= 2) {
    __syncwarp();
    if (i % 32 >= step) sum += sums[threadIdx.x - step];
    __syncwarp();
    sums[threadIdx.x] = sum;
  }
  out.put(sum);
}

__device__ __noinline__ int peek(const short *place) { return *place; }

// The program gives a kernel with "shaped" in its name three dimensions and a Settings.
extern "C" __global__ void shaped_grid(const Input *, Output *output,
                                       const __grid_constant__ Settings settings) {
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  Results out = {output, block * BLOCK_THREADS + thread, 0};
  out.put(threadIdx.x + 100 * threadIdx.y + 10000 * threadIdx.z);
  out.put(blockIdx.x + 100 * blockIdx.y + 10000 * blockIdx.z);
  out.put(__ballot_sync(~0U, threadIdx.y & 1));
  out.put(settings.scale * settings.tag);
  out.put(settings.table[thread % 5]);
  out.put(peek(&settings.table[block % 5]));
}

#define SPECIAL(name) PTX(W, "mov.u32 %0, %%" name ";", "n"(0))

KERNEL(special_registers) {
  SPECIAL("laneid");
  SPECIAL("lanemask_eq");
  SPECIAL("lanemask_lt");
  SPECIAL("lanemask_le");
  SPECIAL("lanemask_gt");
  SPECIAL("lanemask_ge");
  SPECIAL("tid.y");
  SPECIAL("ntid.z");
  SPECIAL("nctaid.x");
  SPECIAL("ctaid.z");
  out.put(warpSize);
}
