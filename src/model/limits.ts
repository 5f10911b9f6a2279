const MEBIBYTE = 1024 * 1024;

export const LIMITS = {
  filesPerTransaction: 100_000,
  bytesPerFile: 4096 * MEBIBYTE,
  patchBytes: 64 * MEBIBYTE,
  /** Larger files are carried whole, without lines or merges. */
  diffBytes: 16 * MEBIBYTE,
} as const;
