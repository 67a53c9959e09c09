/** NVRTC, the run-time compiler, starting at {@link jcuda.nvrtc.JNvrtc}. */
@NullMarked
package jcuda.nvrtc;

import org.jspecify.annotations.NullMarked;
