/** Finding a kernel by the name that a person writes, and checking arguments against it. */
@NullMarked
package cu4j.internal.kernel;

import org.jspecify.annotations.NullMarked;
