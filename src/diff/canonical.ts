import { type Change, type Delta, isChange, isFolderOnly } from "../model/change";
import type { ReadBlob } from "../model/file-state";
import { ancestorsOf, byPath, parentOf } from "../model/paths";
import { findRenames } from "./renames";

/** Deltas as a person reads them. The result depends on the deltas alone, not on their order or the machine. */
export function canonicalChanges(deltas: readonly Delta[], read: ReadBlob): Change[] {
  const real = deltas.filter(isChange).sort(byPath);
  const parents = new Set(real.map(({ path }) => parentOf(path)));
  const explainedFolders = new Set([...parents].flatMap((folder) => [folder, ...ancestorsOf(folder)]));
  const renames = findRenames(real, read);
  const renamedAway = new Set(renames.values());

  return real
    .filter((delta) => !renamedAway.has(delta) && !(isFolderOnly(delta) && explainedFolders.has(delta.path)))
    .map((delta): Change => {
      const { path, before, after } = delta;
      const source = renames.get(delta);
      if (source) return { path, before: source.before, after, kind: "rename", from: source.path };
      return { path, before, after, kind: kindOf(delta) };
    });
}

function kindOf({ before, after }: Delta): Change["kind"] {
  if (before.kind === "absent") return "create";
  if (after.kind === "absent") return "delete";
  return before.kind === "file" && after.kind === "file" && before.blob === after.blob ? "mode" : "modify";
}
