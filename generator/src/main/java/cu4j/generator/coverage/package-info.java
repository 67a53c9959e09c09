/** Reports which functions the tests have called on a real GPU. */
@NullMarked
package cu4j.generator.coverage;

import org.jspecify.annotations.NullMarked;
