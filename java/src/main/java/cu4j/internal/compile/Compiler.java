package cu4j.internal.compile;

/** NVRTC or nvcc. */
interface Compiler {
  /** Returns text that changes whenever the compiler does. */
  String identity();

  Compiled compile(CompileRequest request, Includes includes, Target target) throws Rejection;

  /** The compiler did not take the source or the options. The message has its log. */
  final class Rejection extends Exception {
    private static final long serialVersionUID = 1L;

    Rejection(String compiler, String log) {
      super(compiler + " says:\n" + log.strip().indent(2));
    }
  }
}
