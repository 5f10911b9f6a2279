import { decodeText } from "../diff/text";
import { hasMarkers, MARKER_LABELS, viewConflict } from "../engine/reviewer-edits";
import type { Workspace } from "../engine/workspace";
import { reasonOf } from "../model/errors";
import { ABSENT } from "../model/file-state";
import type { WorkspacePath } from "../model/paths";
import type { Review } from "../model/review";
import { printable, shorten } from "../model/text";
import { diffLines } from "./diff-text";
import type { Colors } from "./output";

/** Each takes a merge of the whole transaction. The rest are named, and shown as these are resolved. */
const MOST_CONFLICTS = 20;
const CONTEXT = 2;
const LONGEST_LINE = 2000;
const [MINE, BETWEEN, AGENTS] = [
  `<<<<<<< ${MARKER_LABELS.ours}`,
  "=======",
  `>>>>>>> ${MARKER_LABELS.theirs}`,
];

/** A side that cannot be read must not keep the rest from being shown. */
export function conflictLines(workspace: Workspace, review: Review, colors: Colors): string[] {
  return review.conflicts.slice(0, MOST_CONFLICTS).flatMap(({ path }) => {
    try {
      return bothSides(workspace, review, path, colors);
    } catch (error) {
      return ["", printable(`The conflict in ${path} cannot be shown: ${reasonOf(error)}`)];
    }
  });
}

/** The lines that clash, yours above the agent's. Where lines cannot say it, what you have done to the file. */
function bothSides(workspace: Workspace, { id }: Review, path: WorkspacePath, colors: Colors): string[] {
  const { contents, tasks } = workspace;
  const { inWorkspace: after, marked } = viewConflict(workspace, { id }, path);
  if (!marked || !hasMarkers(marked)) {
    const before =
      contents.of(tasks.transaction(id)).deltas.find((delta) => delta.path === path)?.before ?? ABSENT;
    return contents
      .describe([{ path, before, after }])
      .changes.flatMap((change) =>
        diffLines(contents.diffOf(change), colors, { remark: "your side of the conflict" }),
      );
  }

  const lines = linesIn(marked);
  const printed = ["", colors.bold(`Conflict in ${printable(path)}`)];
  let paint: Colors["red"] | undefined;
  for (const [index, line] of lines.entries()) {
    if (line === MINE) paint = colors.cyan;
    else if (line === BETWEEN && paint) paint = colors.green;
    const isNear =
      lines.slice(index + 1, index + 1 + CONTEXT).includes(MINE) ||
      lines.slice(Math.max(0, index - CONTEXT), index).includes(AGENTS);
    const whose = line === MINE ? " (--mine)" : line === AGENTS ? " (--agent)" : "";
    if (paint || isNear)
      printed.push((paint ?? String)(printable(shorten(line, LONGEST_LINE))) + colors.dim(whose));
    if (line === AGENTS) paint = undefined;
  }
  return printed;
}

function linesIn(bytes: Uint8Array): string[] {
  return (decodeText(bytes) ?? "").replace(/\r?\n$/, "").split(/\r?\n/);
}
