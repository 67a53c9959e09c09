package cu4j.tests.soak;

import static jcuda.driver.JCudaDriver.*;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;

/** One thread's launches, callbacks and copies in the current context, each of them checked. */
final class Worker {
  static final int LAUNCHES_IN_BATCH = 250;
  private static final int LAUNCHES_PER_CALLBACK = 25;
  private static final int MULTIPLIER = 31;

  // The result depends on every launch's argument and on their order.
  private static final String PTX =
      """
      .version 7.0
      .target sm_75
      .address_size 64
      .visible .entry mix(.param .u64 state, .param .u32 value)
      {
        .reg .b32 %%r<4>;
        .reg .b64 %%rd<3>;
        ld.param.u64 %%rd1, [state];
        ld.param.u32 %%r1, [value];
        cvta.to.global.u64 %%rd2, %%rd1;
        ld.global.u32 %%r2, [%%rd2];
        mad.lo.s32 %%r3, %%r2, %d, %%r1;
        st.global.u32 [%%rd2], %%r3;
        ret;
      }
      """
          .formatted(MULTIPLIER);

  private final SplittableRandom random;
  private final int largestCopy;
  private final ByteBuffer direct;
  private final CUstream stream = new CUstream();
  private final CUfunction mix = new CUfunction();
  private final AtomicInteger callbacksRun = new AtomicInteger();
  private int callbacksQueued;

  Worker(long seed, ByteBuffer direct) {
    this.random = new SplittableRandom(seed);
    this.largestCopy = direct.capacity();
    this.direct = direct;
  }

  /** Leaves what it made to the context's destruction, if {@code abandons} is set. */
  void run(int batches, boolean abandons) {
    CUmodule module = new CUmodule();
    CUdeviceptr state = new CUdeviceptr();
    CUdeviceptr memory = new CUdeviceptr();
    CUdeviceptr pinned = new CUdeviceptr();
    cuModuleLoadData(module, PTX);
    cuModuleGetFunction(mix, module, "mix");
    cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
    cuMemAlloc(state, Integer.BYTES);
    cuMemAlloc(memory, largestCopy);
    cuMemAllocHost(pinned, Integer.BYTES);
    for (int i = 0; i < batches; i++) {
      launchBatch(state, pinned);
      copyThereAndBack(memory);
    }
    if (!abandons) {
      pinned.close();
      memory.close();
      state.close();
      stream.close();
      module.close();
    }
  }

  private void launchBatch(CUdeviceptr state, Pointer pinned) {
    int[] value = new int[1];
    Pointer arguments = Pointer.to(Pointer.to(state), Pointer.to(value));
    int expected = 0;
    cuMemsetD32Async(state, 0, 1, stream);
    for (int i = 0; i < LAUNCHES_IN_BATCH; i++) {
      value[0] = random.nextInt();
      expected = expected * MULTIPLIER + value[0];
      cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, stream, arguments, null);
      if (i % LAUNCHES_PER_CALLBACK == 0) {
        queueCallback();
      }
    }
    cuMemcpyDtoHAsync(pinned, state, Integer.BYTES, stream);
    try (CUevent done = new CUevent()) {
      cuEventCreate(done, 0);
      cuEventRecord(done, stream);
      cuEventSynchronize(done);
    }
    check(pinned.getByteBuffer().getInt(0) == expected, "the launches gave a wrong result");
    check(callbacksRun.get() == callbacksQueued, "a callback was lost, or ran out of turn");
  }

  /** Each holds an array, so that one which is never let go shows in the heap. */
  private void queueCallback() {
    int[] payload = new int[256];
    payload[0] = callbacksQueued++;
    if (random.nextBoolean()) {
      cuLaunchHostFunc(stream, this::callback, payload);
    } else {
      cuStreamAddCallback(stream, (from, status, data) -> callback(data), payload, 0);
    }
  }

  private void callback(Object payload) {
    int turn = ((int[]) payload)[0];
    callbacksRun.compareAndSet(turn, turn + 1);
  }

  private void copyThereAndBack(CUdeviceptr memory) {
    // Each power of two is as likely as the next.
    int bytes = (int) Math.pow(largestCopy, random.nextDouble());
    byte[] sent = new byte[bytes];
    byte[] received = new byte[bytes];
    random.nextBytes(sent);
    CUdeviceptr place = memory.withByteOffset(random.nextInt(largestCopy - bytes + 1));
    boolean directUp = random.nextInt(4) == 0;
    boolean directDown = random.nextInt(4) == 0;
    cuMemcpyHtoDAsync(
        place, directUp ? Pointer.to(direct.put(0, sent)) : Pointer.to(sent), bytes, stream);
    cuStreamSynchronize(stream);
    if (directDown) {
      direct.put(0, received);
    }
    cuMemcpyDtoHAsync(directDown ? Pointer.to(direct) : Pointer.to(received), place, bytes, stream);
    cuStreamSynchronize(stream);
    if (directDown) {
      direct.get(0, received);
    }
    check(Arrays.equals(sent, received), "a copy of " + bytes + " bytes came back changed");
  }

  static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
