package cu4j.bench.work;

import static org.bytedeco.cuda.global.cudart.cuCtxGetCurrent;
import static org.bytedeco.cuda.global.cudart.cuEventRecord;
import static org.bytedeco.cuda.global.cudart.cuLaunchKernel;

import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUevent_st;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * JavaCPP's binding at its best: its argument blocks are native allocations, so they are made once
 * and only filled in the loop.
 */
public class JavaCpp extends RawTrial {
  private static final int ARGUMENTS = 12;

  private final CUctx_st current = new CUctx_st();
  private final LongPointer values = new LongPointer(ARGUMENTS);
  private final PointerPointer<Pointer> arguments = new PointerPointer<>(ARGUMENTS);
  private final long[] filled = new long[ARGUMENTS];
  private CUstream_st ownStream = new CUstream_st();
  private CUevent_st ownEvent = new CUevent_st();

  private static final class Address extends Pointer {
    Address(long value) {
      address = value;
    }
  }

  @Override
  void prepare(String method, ThreadParams thread) {
    super.prepare(method, thread);
    ownStream = new CUstream_st(new Address(rawStream));
    ownEvent = new CUevent_st(new Address(rawEvent));
    for (int i = 0; i < ARGUMENTS; i++) {
      arguments.put(i, values.getPointer(i));
    }
  }

  private void launch(long address, int count) {
    var function = new CUfunc_st(new Address(address));
    for (int i = 0; i < batch; i++) {
      for (int argument = 0; argument < count; argument++) {
        filled[argument] = argument % 4 == 0 ? i : rawDevice;
      }
      values.put(filled, 0, count);
      check(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, ownStream, arguments, null));
    }
  }

  @Benchmark
  public void ctxGetCurrent() {
    for (int i = 0; i < batch; i++) {
      check(cuCtxGetCurrent(current));
    }
  }

  @Benchmark
  public void eventRecord() {
    for (int i = 0; i < batch; i++) {
      check(cuEventRecord(ownEvent, ownStream));
    }
  }

  @Benchmark
  public void launch4() {
    launch(empty4, 4);
  }

  @Benchmark
  public void launch12() {
    launch(empty12, ARGUMENTS);
  }
}
