/** 1250 becomes "$12.50". */
export function formatCents(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}

/** Rounded to the nearest cent. */
export function percentOf(cents, percent) {
  return Math.round((cents * percent) / 100);
}
