/** The Java half of the core. It is not exported, and may change in any release. */
@NullMarked
package cu4j.internal;

import org.jspecify.annotations.NullMarked;
