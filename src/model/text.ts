const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** Spells out control, invisible and bidirectional characters, so that untrusted text stays one honest line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    if (character === "\t") return character;
    if (character === "\n") return "\\n";
    const code = character.codePointAt(0) ?? 0;
    const isByte = code <= 0xff || (code >= 0xdc80 && code <= 0xdcff);
    return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}` : `\\u{${code.toString(16)}}`;
  });
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  // The first call of `toLocaleString` loads locale data, which stalls a process for tens of milliseconds.
  const digits = String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${digits} ${amount === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
}

export function nameInstall({ folder, command }: { folder: string; command: string }): string {
  return folder === "" ? command : `${command} in ${folder}`;
}

/** What the guard's label adds wherever that is so. */
export const HIDDEN_ARE_READABLE = "Hidden files can still be read at their real paths";

/** Tests a text against a pattern in which `*` stands for any text. */
export function wildcards(pattern: string): (text: string) => boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  return (text) => {
    if (last === undefined || !text.startsWith(first)) return text === pattern;
    let at = first.length;
    for (const part of rest) at = text.includes(part, at) ? text.indexOf(part, at) + part.length : Infinity;
    return at <= text.length - last.length && text.endsWith(last);
  };
}
