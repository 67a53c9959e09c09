/** The program behind {@code java -jar cu4j.jar}, which checks a machine step by step. */
@NullMarked
package cu4j.internal.doctor;

import org.jspecify.annotations.NullMarked;
