/** Pointers, sizes and exceptions, with JCuda's names. */
@NullMarked
package jcuda;

import org.jspecify.annotations.NullMarked;
