/** The CUDA Driver API, starting at {@link jcuda.driver.JCudaDriver}. */
@NullMarked
package jcuda.driver;

import org.jspecify.annotations.NullMarked;
