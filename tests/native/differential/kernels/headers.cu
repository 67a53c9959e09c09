// What CUDA's own headers turn into: half and bfloat16 types, cooperative groups and pipelines.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

namespace groups = cooperative_groups;

template <typename Pair>
__device__ void pair_operators(Results &out, const u32 *words, const Input &in) {
  typedef decltype(Pair::x) Single;
  Pair a = *(const Pair *)&words[0], b = *(const Pair *)&words[1], c = *(const Pair *)&words[2];
  const Pair results[] = {__hadd2_rn(a, b), __hmul2_rn(a, b), __hfma2_sat(a, b, c), __hmax2(a, b),
                          __hlt2(a, b),     h2floor(a),       __lowhigh2highlow(a)};
  for (const Pair &result : results) {
    out.put((float)result.x);
    out.put((float)result.y);
  }
  out.put(a.x < b.x);
  out.put(__hisinf(a.y));
  out.put((int)a.x);
  out.put((float)Single(in.d[0]));
  out.put((float)Single((int)in.w[0]));
}

KERNEL(half_operators) { pair_operators<__half2>(out, in.halves, in); }
KERNEL(bfloat_operators) { pair_operators<__nv_bfloat162>(out, in.bfloats, in); }

KERNEL(half_functions) {
  const float half_ulp = 0x1p13, smallest = 0x1p-24;
  __half x = __ushort_as_half(in.halves[0]), y = __ushort_as_half(in.halves[1]);
  const __half results[] = {x / y, hsqrt(x), hrcp(x), hexp(x), hlog(x), hsin(x)};
  for (__half result : results) out.near((float)result, half_ulp, smallest);
}

KERNEL(half_atomics) {
  atomicAdd((__half2 *)scratch + i % 64, __floats2half2_rn(i % 7, -(i % 5)));
  atomicAdd((__half *)(scratch + 64) + i % 63, __int2half_rn(i % 9));
}

KERNEL(tiles) {
  auto tile = groups::tiled_partition<8>(groups::this_thread_block());
  out.put(tile.shfl_down(in.w[0], 1));
  out.put(tile.ballot(in.w[0] & 4));
  out.put(groups::reduce(tile, in.w[0], groups::plus<u32>()));
  out.put(groups::reduce(tile, (float)(int)in.w[0], groups::greater<float>()));
}

KERNEL(tiles_of_two_warps) {
  auto tile = groups::tiled_partition<64>(groups::this_thread_block());
  out.put(tile.shfl(in.w[0], 40));
  out.put(groups::reduce(tile, in.w[0], groups::plus<u32>()));
}

KERNEL(cooperative_grid_barrier) {
  u32 value = in.w[0];
  for (int round = 0; round < 3; round++) {
    scratch[i] = value;
    groups::this_grid().sync();
    value += scratch[(i + 333) % THREADS];
    groups::this_grid().sync();
  }
  out.put(value);
}

KERNEL(asynchronous_copies) {
  __shared__ uint4 staged[BLOCK_THREADS];
  __pipeline_memcpy_async(&staged[threadIdx.x], &in, 16, i % 2 ? 8 : 0);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  uint4 other = staged[(threadIdx.x + 1) % BLOCK_THREADS];
  out.put(other.x ^ other.y);
  out.put(other.z ^ other.w);
}
