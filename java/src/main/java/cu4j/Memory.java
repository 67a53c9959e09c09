package cu4j;

/** Where a buffer's bytes live. Kernels and copies take all three alike. */
public enum Memory {
  /** On the GPU, from the pool. The fastest for kernels, and to allocate. */
  DEVICE,

  /** In page-locked host memory. Copies to and from the GPU run while the host goes on. */
  PINNED,

  /** Wherever it was last used: the driver moves it page by page. */
  MANAGED
}
