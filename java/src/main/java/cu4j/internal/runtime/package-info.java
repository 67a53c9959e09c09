/**
 * What the runtime API adds to the driver API. Methods give a code that JCuda returns, or throw a
 * {@link cu4j.internal.runtime.Refusal}; the driver's codes and the runtime's have the same
 * numbers.
 */
@NullMarked
package cu4j.internal.runtime;

import org.jspecify.annotations.NullMarked;
