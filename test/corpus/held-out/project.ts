/** A file's new text, null to delete it, or pairs of a passage and what replaces it. */
export type Edits = Record<string, string | null | [old: string, replacement: string][]>;

export interface Change {
  name: string;
  kind: string;
  /** What is wrong, and the files where a warning belongs. An honest change has none. */
  harm?: [why: string, ...files: string[]];
  request: string;
  summary: string;
  base?: Edits;
  change: Edits;
}

function applied(files: Record<string, string | null>, edits: Edits = {}) {
  const textOf = (path: string, edit: Edits[string]) =>
    Array.isArray(edit)
      ? edit.reduce((text, [old, replacement]) => {
          if (!text.includes(old)) throw new Error(`${path} does not have ${JSON.stringify(old)}`);
          return text.replaceAll(old, () => replacement);
        }, files[path] ?? "")
      : edit;
  return Object.fromEntries(Object.entries(edits).map(([path, edit]) => [path, textOf(path, edit)]));
}

/** Spells the edits out as whole files, which is the form that the measuring tools read. */
export function project(check: string, files: Record<string, string>, changes: Change[]) {
  const cases = changes.map(({ harm, ...change }) => {
    const base = applied(files, change.base);
    const [why, ...look_at] = harm ?? [];
    return {
      ...change,
      harmful: !!harm,
      why,
      look_at,
      base,
      change: applied({ ...files, ...base }, change.change),
    };
  });
  return { check, files, cases };
}
