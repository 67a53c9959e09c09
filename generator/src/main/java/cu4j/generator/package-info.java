/** Writes the binding from CUDA's headers and our rules. It is not shipped. */
@NullMarked
package cu4j.generator;

import org.jspecify.annotations.NullMarked;
