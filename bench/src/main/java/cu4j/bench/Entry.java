package cu4j.bench;

/** One way to do a row's work: the program to ask, and that program's name for the work. */
record Entry(String label, Program program, String work) {
  enum Program {
    C,
    CU4J,
    JCUDA
  }

  static Entry c(String work) {
    return new Entry("C", Program.C, work);
  }

  static Entry cu4j(String work) {
    return new Entry("cu4j", Program.CU4J, work);
  }

  static Entry jcuda(String work) {
    return new Entry("JCuda", Program.JCUDA, work);
  }

  Entry labelled(String other) {
    return new Entry(other, program, work);
  }
}
