const EXIT_CODES = {
  failed: 1,
  /** Stored data cannot be read. */
  damaged: 1,
  /** Bad usage or input, including input past a stated limit. */
  invalid: 2,
  /** The workspace or the transaction has moved on. */
  conflict: 3,
  denied: 4,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** Every failure that Anteroom expects. The message is for the user, and names the cause. */
export class AnteroomError extends Error {
  override readonly name: string = "AnteroomError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function exitCodeOf(error: unknown): number {
  return EXIT_CODES[error instanceof AnteroomError ? error.code : "failed"];
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Why a system call failed, such as "permission denied", without the code, the call or its paths. */
export function reasonOf(error: unknown): string {
  return /^E[A-Z]+: ([^,]+),/.exec(messageOf(error))?.[1] ?? messageOf(error);
}

/** Whether a system call failed with one of these codes, such as `ENOENT`. */
export function hasErrno(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** `fetch` says only "fetch failed", and keeps what happened further down. */
export function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause !== undefined ? rootCause(error.cause) : messageOf(error);
}
