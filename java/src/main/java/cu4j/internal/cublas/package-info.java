/** The parts of JCublas and JCublas2 that are more than one call of cuBLAS. */
@NullMarked
package cu4j.internal.cublas;

import org.jspecify.annotations.NullMarked;
