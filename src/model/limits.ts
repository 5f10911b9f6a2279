const MEBIBYTE = 1024 * 1024;

export const LIMITS = {
  filesPerTransaction: 100_000,
  bytesPerFile: 4096 * MEBIBYTE,
  patchBytes: 64 * MEBIBYTE,
  /** Larger files are carried whole, without lines or merges. */
  diffBytes: 16 * MEBIBYTE,
  /** A file with more is shown without its lines too, as each takes far more memory than its bytes. */
  diffLines: 1_000_000,
} as const;
