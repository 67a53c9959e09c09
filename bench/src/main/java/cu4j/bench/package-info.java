/** Runs cu4j, a plain C program and the peers in turns, and reports the ratios between them. */
@NullMarked
package cu4j.bench;

import org.jspecify.annotations.NullMarked;
