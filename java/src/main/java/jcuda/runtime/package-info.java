/** The CUDA Runtime API. */
@NullMarked
package jcuda.runtime;

import org.jspecify.annotations.NullMarked;
