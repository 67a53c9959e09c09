/** The rules files, which hold what a header cannot say. */
@NullMarked
package cu4j.generator.rules;

import org.jspecify.annotations.NullMarked;
