/** Runs a kernel over the partitions of a Spark Dataset. */
@NullMarked
package cu4j.samples.spark;

import org.jspecify.annotations.NullMarked;
