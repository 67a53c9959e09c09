/** What CUDA's headers declare. */
@NullMarked
package cu4j.generator.header;

import org.jspecify.annotations.NullMarked;
