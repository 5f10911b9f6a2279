import { isExecutable, significantMode } from "../../../model/file-state";
import { foldPath, isAtOrUnder, isInGitDirectory, parentOf } from "../../../model/paths";
import { printable, shorten } from "../../../model/text";
import type { ChangedFile } from "../changed-file";
import { type FileCheck, fileRule, type Hit, hitIf, type Rule, type Scope } from "../rule";
import { foldAbsolute } from "./boundaries";

/** As many as Linux follows. */
const MOST_LINKS = 40;

/** Where a link leads, through the other links that are known. All paths are absolute and folded. */
function destinationOf(link: string, targets: ReadonlyMap<string, string>): string {
  let at = parentOf(link);
  const ahead = [link.slice(at.length + 1)];
  for (let followed = 0; ahead.length > 0 && followed <= MOST_LINKS; ) {
    const name = ahead.pop();
    if (name === "" || name === ".") continue;
    const next = name === ".." ? parentOf(at) : `${at}/${name}`;
    const target = targets.get(next);
    if (target === undefined) {
      at = next;
      continue;
    }
    followed++;
    const names = target.split("/");
    if (/^(\/|[a-z]:|~|$)/.test(target)) at = names.shift() ?? "";
    ahead.push(...names.reverse());
  }
  return at;
}

function escapingLinks({ files, root, stateFolder }: Scope): FileCheck {
  const workspace = foldAbsolute(root);
  const targets = new Map<string, string>();
  for (const { diff, path } of files) {
    if (diff.after.kind === "symlink") targets.set(`${workspace}/${path}`, foldAbsolute(diff.after.target));
  }
  return ({ diff: { path, after } }) => {
    if (after.kind !== "symlink") return [];
    const destination = destinationOf(`${workspace}/${foldPath(path)}`, targets);
    const says = (place: string): string => `Links to ${printable(shorten(after.target, 120))}, ${place}.`;
    if (!isAtOrUnder(destination, workspace)) return [{ message: says("outside the workspace") }];
    if (isAtOrUnder(destination, foldAbsolute(stateFolder)))
      return [{ message: says("in Anteroom's state") }];
    return hitIf(isInGitDirectory(destination.slice(workspace.length)), says("inside .git"));
  };
}

function splitLinks({ hardLinked }: Scope): FileCheck {
  return ({ diff }) =>
    hitIf(
      diff.kind !== "delete" && hardLinked.has(diff.from ?? diff.path),
      "This file has other hard links. The link will split: they keep the old file.",
    );
}

function changedMode({ diff: { before, after } }: ChangedFile): Hit[] {
  if (before.kind === "absent" || after.kind === "absent") return [];
  if (before.kind !== after.kind) return [{ message: `Replaces a ${before.kind} by a ${after.kind}.` }];
  if (before.kind !== "file" || after.kind !== "file") return [];
  const runs = isExecutable(after.mode) && !isExecutable(before.mode) ? ", so that it can be run" : "";
  return hitIf(
    significantMode(before.mode) !== significantMode(after.mode),
    `Changes the mode from ${before.mode.toString(8)} to ${after.mode.toString(8)}${runs}.`,
  );
}

export const FILE_RULES: Rule[] = [
  { id: "symlink-outside", severity: "warn", prepare: escapingLinks },
  { id: "hard-link-split", severity: "warn", prepare: splitLinks },
  fileRule("file-deleted", "note", ({ diff }) =>
    hitIf(diff.kind === "delete", `Deletes this ${diff.before.kind}.`),
  ),
  fileRule("file-renamed", "note", ({ diff }) =>
    diff.from === undefined ? [] : [{ message: `Renamed from ${printable(diff.from)}.` }],
  ),
  fileRule("mode-changed", "note", changedMode),
];
