/** The one way from CUDA source to a module image: NVRTC, then nvcc, behind a disk cache. */
@NullMarked
package cu4j.internal.compile;

import org.jspecify.annotations.NullMarked;
