export function posixWords(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

/** PowerShell takes curly quotes for quotes too. */
export function powershellWords(words: readonly string[]): string {
  return words.map((word) => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`).join(" ");
}
