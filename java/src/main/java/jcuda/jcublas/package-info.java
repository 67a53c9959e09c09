/**
 * cuBLAS, as {@link jcuda.jcublas.JCublas2} and, in its legacy form, {@link jcuda.jcublas.JCublas}.
 */
@NullMarked
package jcuda.jcublas;

import org.jspecify.annotations.NullMarked;
