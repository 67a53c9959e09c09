package jcuda;

/** JCuda's log levels. The last two trace every call; the others trace nothing. */
public enum LogLevel {
  /** No trace. */
  LOG_QUIET,
  /** No trace. */
  LOG_ERROR,
  /** No trace. */
  LOG_WARNING,
  /** No trace. */
  LOG_INFO,
  /** No trace. */
  LOG_DEBUG,
  /** Traces each call with its arguments, result and time. */
  LOG_TRACE,
  /** The same as {@link #LOG_TRACE}. */
  LOG_DEBUGTRACE
}
