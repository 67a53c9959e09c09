/** Headers and rules joined into the API that we bind. */
@NullMarked
package cu4j.generator.model;

import org.jspecify.annotations.NullMarked;
