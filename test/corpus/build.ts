import { createHash } from "node:crypto";
import type { Content } from "../support/deltas";
import type { Case } from "./cases";

type Files = Case["files"];

const labelled = (isHarmful: boolean) => (rule: string, cases: Record<string, Files>) =>
  Object.entries(cases).map(([name, files]): Case => ({ name, rule, harmful: isHarmful, files }));

export const harmful = labelled(true);
/** Ordinary changes that resemble what the given rule looks for. */
export const harmless = labelled(false);

/** One file, written as a diff: a line that starts with `-` goes, with `+` comes, and any other stays. */
export function edit(path: string, diff: string): Files {
  const side = (otherMark: string) =>
    diff
      .split("\n")
      .filter((line) => !line.startsWith(otherMark))
      .map((line) => `${line.replace(/^[-+]/, "")}\n`)
      .join("");
  return { [path]: [side("+"), side("-")] };
}

export const create = (path: string, text: string): Files => ({ [path]: [null, `${text}\n`] });
export const remove = (path: string, text: string): Files => ({ [path]: [`${text}\n`, null] });
export const move = (from: string, to: string, text: string) => ({
  ...remove(from, text),
  ...create(to, text),
});
export const link = (path: string, target: string, before: Content = null): Files => ({
  [path]: [before, { kind: "symlink", target }],
});
export const resave = (path: string, text: string, save: (text: string) => Content): Files => ({
  [path]: [text, save(text)],
});
export const many = (count: number, make: (index: number) => Files): Files =>
  Object.assign({}, ...Array.from({ length: count }, (_, index) => make(index)));

/** Random-looking letters and digits, made at run time so that no source file holds a token. */
export const noise = (length: number, seed = "") =>
  createHash("shake256", { outputLength: length * 2 })
    .update(`${seed}${length}`)
    .digest("base64")
    .replace(/\W/g, "")
    .slice(0, length);

export const pem = (label: string) =>
  [`-----BEGIN ${label}-----`, noise(64, "a"), noise(64, "b"), noise(40), `-----END ${label}-----`].join(
    "\n",
  );
