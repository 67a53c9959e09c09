package cu4j.tests.libraries;

import static jcuda.jcudnn.JCudnn.cudnnActivationBackward;
import static jcuda.jcudnn.JCudnn.cudnnActivationForward;
import static jcuda.jcudnn.JCudnn.cudnnAddTensor;
import static jcuda.jcudnn.JCudnn.cudnnBatchNormalizationBackward;
import static jcuda.jcudnn.JCudnn.cudnnBatchNormalizationForwardInference;
import static jcuda.jcudnn.JCudnn.cudnnBatchNormalizationForwardTraining;
import static jcuda.jcudnn.JCudnn.cudnnCreateActivationDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreateDropoutDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreateLRNDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreatePoolingDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreateRNNDataDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnCreateRNNDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnDeriveBNTensorDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnDropoutForward;
import static jcuda.jcudnn.JCudnn.cudnnDropoutGetReserveSpaceSize;
import static jcuda.jcudnn.JCudnn.cudnnDropoutGetStatesSize;
import static jcuda.jcudnn.JCudnn.cudnnGetPoolingNdForwardOutputDim;
import static jcuda.jcudnn.JCudnn.cudnnGetRNNTempSpaceSizes;
import static jcuda.jcudnn.JCudnn.cudnnGetRNNWeightSpaceSize;
import static jcuda.jcudnn.JCudnn.cudnnLRNCrossChannelForward;
import static jcuda.jcudnn.JCudnn.cudnnPoolingBackward;
import static jcuda.jcudnn.JCudnn.cudnnPoolingForward;
import static jcuda.jcudnn.JCudnn.cudnnRNNBackwardData_v8;
import static jcuda.jcudnn.JCudnn.cudnnRNNBackwardWeights_v8;
import static jcuda.jcudnn.JCudnn.cudnnRNNForward;
import static jcuda.jcudnn.JCudnn.cudnnSetActivationDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetDropoutDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetLRNDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetPooling2dDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetPoolingNdDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetRNNDataDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetRNNDescriptor_v8;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor4dDescriptorEx;
import static jcuda.jcudnn.JCudnn.cudnnSetTensorNdDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSoftmaxBackward;
import static jcuda.jcudnn.JCudnn.cudnnSoftmaxForward;
import static jcuda.jcudnn.cudnnActivationMode.CUDNN_ACTIVATION_TANH;
import static jcuda.jcudnn.cudnnBatchNormMode.CUDNN_BATCHNORM_SPATIAL;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnForwardMode.CUDNN_FWD_MODE_TRAINING;
import static jcuda.jcudnn.cudnnPoolingMode.CUDNN_POOLING_MAX;
import static jcuda.jcudnn.cudnnRNNBiasMode.CUDNN_RNN_NO_BIAS;
import static jcuda.jcudnn.cudnnRNNDataLayout.CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
import static jcuda.jcudnn.cudnnRNNMode.CUDNN_RNN_TANH;
import static jcuda.jcudnn.cudnnSoftmaxAlgorithm.CUDNN_SOFTMAX_ACCURATE;
import static jcuda.jcudnn.cudnnSoftmaxMode.CUDNN_SOFTMAX_MODE_CHANNEL;
import static jcuda.jcudnn.cudnnWgradMode.CUDNN_WGRAD_MODE_ADD;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.cudnnActivationDescriptor;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnLRNDescriptor;
import jcuda.jcudnn.cudnnPoolingDescriptor;
import jcuda.jcudnn.cudnnRNNDataDescriptor;
import jcuda.jcudnn.cudnnRNNDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each layer on two images of three channels of 2 by 2. */
class DnnLayersTest extends WithDnn {
  private static final int COUNT = 24;

  private final double[] input = random(COUNT);
  private final double[] dy = random(COUNT);
  private cudnnTensorDescriptor d;
  private CUdeviceptr x;
  private CUdeviceptr y;
  private CUdeviceptr dx;

  @BeforeEach
  void describe() {
    d = tensor(2, 3, 2, 2);
    x = up(input);
    y = memory(8 * COUNT);
    dx = memory(8 * COUNT);
  }

  private Supplier<double[]> outputOf(Runnable layer) {
    return () -> {
      layer.run();
      return doubles(y, COUNT);
    };
  }

  private static double[] each(IntToDoubleFunction value) {
    return IntStream.range(0, COUNT).mapToDouble(value).toArray();
  }

  private DoubleStream acrossChannels(int i) {
    return IntStream.range(0, 3).mapToDouble(c -> input[i / 12 * 12 + c * 4 + i % 4]);
  }

  @Test
  void activationAndBias() {
    var tanh = made(new cudnnActivationDescriptor(), it -> cudnnCreateActivationDescriptor(it));
    cudnnSetActivationDescriptor(tanh, CUDNN_ACTIVATION_TANH, 0, 0);
    var forward = outputOf(() -> cudnnActivationForward(handle, tanh, ONE, d, x, ZERO, d, y));
    assertClose(forward.get(), each(i -> Math.tanh(input[i])), 1e-12);
    cudnnActivationBackward(handle, tanh, ONE, d, y, d, up(dy), d, x, ZERO, d, dx);
    assertGradient(doubles(dx, COUNT), x, dy, forward);
    cudnnAddTensor(handle, ONE, tensor(1, 3, 1, 1), up(0, 1, 2), ONE, d, x);
    assertClose(doubles(x, COUNT), each(i -> input[i] + i / 4 % 3), 1e-12);
  }

  @Test
  void aDescriptorThatIsSetAgainHasItsNewSizeAndType() {
    cudnnTensorDescriptor tensor = tensor(1, 1, 1, 4);
    CUdeviceptr two = memory(8 * 2);
    assertRefused(() -> cudnnSetTensor(handle, tensor, two, ONE), "32 bytes");
    cudnnSetTensor4dDescriptorEx(tensor, DOUBLE, 1, 1, 1, 2, 2, 2, 2, 1);
    cudnnSetTensor(handle, tensor, two, ONE);
    assertThat(doubles(two, 2)).containsExactly(1, 1);

    cudnnDeriveBNTensorDescriptor(tensor, tensor(1, 3, 1, 1), CUDNN_BATCHNORM_SPATIAL);
    assertRefused(() -> cudnnSetTensor(handle, tensor, two, ONE), "24 bytes");
    cudnnSetTensor4dDescriptorEx(tensor, CUDNN_DATA_FLOAT, 1, 1, 1, 4, 4, 4, 4, 1);
    cudnnSetTensor(handle, tensor, two, Pointer.to(new float[] {0}));
    assertThat(doubles(two, 2)).containsExactly(0, 0);
  }

  @Test
  void aStridedTensorCoversUpToItsLastElement() {
    cudnnTensorDescriptor spaced = unsetTensor();
    cudnnSetTensor4dDescriptorEx(spaced, DOUBLE, 1, 1, 2, 2, 100, 100, 4, 1);
    CUdeviceptr six = memory(8 * 6);
    cudnnAddTensor(handle, ONE, tensor(1, 1, 2, 2), up(1, 2, 3, 4), ZERO, spaced, six);
    assertThat(doubles(six, 6)).containsExactly(1, 2, 0, 0, 3, 4);
    assertRefused(() -> cudnnSetTensor(handle, spaced, memory(8 * 5), ONE), "48 bytes");
  }

  @Test
  void softmax() {
    int how = CUDNN_SOFTMAX_ACCURATE;
    int mode = CUDNN_SOFTMAX_MODE_CHANNEL;
    var forward = outputOf(() -> cudnnSoftmaxForward(handle, how, mode, ONE, d, x, ZERO, d, y));
    assertClose(
        forward.get(),
        each(i -> Math.exp(input[i]) / acrossChannels(i).map(Math::exp).sum()),
        1e-12);
    cudnnSoftmaxBackward(handle, how, mode, ONE, d, y, d, up(dy), ZERO, d, dx);
    assertGradient(doubles(dx, COUNT), x, dy, forward);
  }

  @Test
  void pooling() {
    var max = made(new cudnnPoolingDescriptor(), it -> cudnnCreatePoolingDescriptor(it));
    cudnnSetPoolingNdDescriptor(
        max, CUDNN_POOLING_MAX, 0, 2, new int[] {2, 2}, new int[2], new int[] {2, 2});
    int[] sizes = new int[4];
    cudnnGetPoolingNdForwardOutputDim(max, d, 4, sizes);
    assertThat(sizes).containsExactly(2, 3, 1, 1);
    cudnnSetPooling2dDescriptor(max, CUDNN_POOLING_MAX, 0, 2, 2, 0, 0, 2, 2);
    cudnnTensorDescriptor small = tensor(2, 3, 1, 1);
    var forward = outputOf(() -> cudnnPoolingForward(handle, max, ONE, d, x, ZERO, small, y));
    assertClose(
        forward.get(),
        each(i -> i < 6 ? Arrays.stream(input, 4 * i, 4 * i + 4).max().orElseThrow() : 0),
        0);
    cudnnPoolingBackward(handle, max, ONE, small, y, small, up(dy), d, x, ZERO, d, dx);
    assertGradient(doubles(dx, COUNT), x, dy, forward);
  }

  @Test
  void localResponse() {
    var lrn = made(new cudnnLRNDescriptor(), it -> cudnnCreateLRNDescriptor(it));
    cudnnSetLRNDescriptor(lrn, 5, 0.5, 0.75, 2);
    cudnnLRNCrossChannelForward(handle, lrn, 0, ONE, d, x, ZERO, d, y);
    assertClose(
        doubles(y, COUNT),
        each(i -> input[i] / Math.pow(2 + 0.1 * acrossChannels(i).map(v -> v * v).sum(), 0.75)),
        1e-7);
  }

  private double normalised(int i) {
    double[] channel =
        IntStream.range(0, COUNT)
            .filter(j -> j / 4 % 3 == i / 4 % 3)
            .mapToDouble(j -> input[j])
            .toArray();
    double mean = Arrays.stream(channel).average().orElseThrow();
    double variance = Arrays.stream(channel).map(v -> (v - mean) * (v - mean)).sum() / 8;
    return (input[i] - mean) / Math.sqrt(variance + 1e-5);
  }

  @Test
  void batchNormalisation() {
    int mode = CUDNN_BATCHNORM_SPATIAL;
    cudnnTensorDescriptor each = unsetTensor();
    cudnnDeriveBNTensorDescriptor(each, d, mode);
    Pointer twos = up(2, 2, 2);
    Pointer ones = up(1, 1, 1);
    var forward =
        outputOf(
            () ->
                cudnnBatchNormalizationForwardTraining(
                    handle, mode, ONE, ZERO, d, x, d, y, each, twos, ones, 1, null, null, 1e-5,
                    null, null));
    assertClose(forward.get(), each(i -> 2 * normalised(i) + 1), 1e-9);
    cudnnBatchNormalizationBackward(
        handle,
        mode,
        ONE,
        ZERO,
        ONE,
        ZERO,
        d,
        x,
        d,
        up(dy),
        d,
        dx,
        each,
        twos,
        memory(24),
        memory(24),
        1e-5,
        null,
        null);
    assertGradient(doubles(dx, COUNT), x, dy, forward);
    cudnnBatchNormalizationForwardInference(
        handle, mode, ONE, ZERO, d, x, d, y, each, twos, ones, twos, ones, 1e-5);
    assertClose(doubles(y, COUNT), each(i -> 2 * (input[i] - 2) / Math.sqrt(1 + 1e-5) + 1), 1e-9);
    assertRefused(
        () ->
            cudnnBatchNormalizationForwardInference(
                handle, mode, ONE, ZERO, d, x, d, y, each, up(2, 2), ones, twos, ones, 1e-5),
        "bnScale");
  }

  @Test
  void dropoutKeepsItsStates() {
    var half = made(new cudnnDropoutDescriptor(), it -> cudnnCreateDropoutDescriptor(it));
    cudnnDropoutGetStatesSize(handle, size);
    CUdeviceptr states = memory(size[0]);
    cudnnSetDropoutDescriptor(half, handle, 0.5f, states, size[0], 1);
    cudnnDropoutGetReserveSpaceSize(d, size);
    Pointer mask = memory(size[0]);
    double[] kept =
        outputOf(() -> cudnnDropoutForward(handle, half, d, x, d, y, mask, size[0])).get();
    assertThat(kept).contains(0);
    assertClose(kept, each(i -> kept[i] == 0 ? 0 : 2 * input[i]), 1e-12);
    states.close();
    assertRefused(
        () -> cudnnDropoutForward(handle, half, d, x, d, y, mask, size[0]), "states", "freed");
  }

  /** One unit with a tanh and no bias, over 24 steps. Its weights are set to a half each. */
  @Test
  void aRecurrentLayer() {
    var none = made(new cudnnDropoutDescriptor(), it -> cudnnCreateDropoutDescriptor(it));
    cudnnSetDropoutDescriptor(none, handle, 0, null, 0, 0);
    var rnn = made(new cudnnRNNDescriptor(), it -> cudnnCreateRNNDescriptor(it));
    cudnnSetRNNDescriptor_v8(
        rnn, 0, CUDNN_RNN_TANH, CUDNN_RNN_NO_BIAS, 0, 0, DOUBLE, DOUBLE, 0, 1, 1, 1, 1, none, 0);
    var steps = made(new cudnnRNNDataDescriptor(), it -> cudnnCreateRNNDataDescriptor(it));
    cudnnSetRNNDataDescriptor(
        steps,
        DOUBLE,
        CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED,
        COUNT,
        1,
        1,
        new int[] {COUNT},
        null);
    cudnnTensorDescriptor h = unsetTensor();
    cudnnSetTensorNdDescriptor(h, DOUBLE, 3, new int[] {1, 1, 1}, new int[] {1, 1, 1});
    cudnnGetRNNWeightSpaceSize(handle, rnn, size);
    long bytes = size[0];
    double[] halves = new double[(int) bytes / 8];
    Arrays.fill(halves, 0.5);
    CUdeviceptr w = up(halves);
    long[] kept = new long[1];
    cudnnGetRNNTempSpaceSizes(handle, rnn, CUDNN_FWD_MODE_TRAINING, steps, size, kept);
    Pointer work = memory(size[0]);
    Pointer reserve = memory(kept[0]);
    Pointer lengths = upInts(COUNT);
    Consumer<Pointer> from =
        data ->
            cudnnRNNForward(
                handle,
                rnn,
                CUDNN_FWD_MODE_TRAINING,
                lengths,
                steps,
                data,
                steps,
                y,
                h,
                null,
                null,
                h,
                null,
                null,
                bytes,
                w,
                size[0],
                work,
                kept[0],
                reserve);
    var forward = outputOf(() -> from.accept(x));
    double[] expected = new double[COUNT];
    Arrays.setAll(expected, i -> Math.tanh((input[i] + (i == 0 ? 0 : expected[i - 1])) / 2));
    assertClose(forward.get(), expected, 1e-9);

    CUdeviceptr dw = memory(bytes);
    cudnnRNNBackwardData_v8(
        handle, rnn, lengths, steps, y, up(dy), steps, dx, h, null, null, null, h, null, null, null,
        bytes, w, size[0], work, kept[0], reserve);
    cudnnRNNBackwardWeights_v8(
        handle,
        rnn,
        CUDNN_WGRAD_MODE_ADD,
        lengths,
        steps,
        x,
        h,
        null,
        steps,
        y,
        bytes,
        dw,
        size[0],
        work,
        kept[0],
        reserve);
    assertGradient(doubles(dx, COUNT), x, dy, forward);
    assertGradient(doubles(dw, halves.length), w, dy, forward);
    assertRefused(() -> from.accept(memory(8 * COUNT - 8)), "x is", "192 bytes");
  }
}
