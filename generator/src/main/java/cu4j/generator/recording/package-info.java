/** Writes the recording library, which stands in for CUDA's libraries in tests. */
@NullMarked
package cu4j.generator.recording;

import org.jspecify.annotations.NullMarked;
