module consumer {
  requires jcuda;

  opens consumer to
      jcuda;
}
