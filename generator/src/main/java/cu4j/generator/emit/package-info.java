/** Turns the model into Java and C. */
@NullMarked
package cu4j.generator.emit;

import org.jspecify.annotations.NullMarked;
