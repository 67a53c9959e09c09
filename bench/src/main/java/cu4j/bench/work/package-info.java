/**
 * What runs inside a contestant's JVM. The classes that JCuda's JVM loads as well (Server, Device,
 * Trial, Calls, Copies, VectorAdd and Probes) keep to JCuda's API.
 */
@NullMarked
package cu4j.bench.work;

import org.jspecify.annotations.NullMarked;
