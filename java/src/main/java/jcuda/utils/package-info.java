/** Compiling and calling a kernel in a few lines, as JCuda programs do. */
@NullMarked
package jcuda.utils;

import org.jspecify.annotations.NullMarked;
