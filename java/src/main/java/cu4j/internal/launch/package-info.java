/** Packs and checks kernel arguments, for every API that launches. */
@NullMarked
package cu4j.internal.launch;

import org.jspecify.annotations.NullMarked;
