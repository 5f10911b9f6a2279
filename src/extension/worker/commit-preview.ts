import { reviewOf } from "../../engine/review";
import type { Workspace } from "../../engine/workspace";
import { objectionsIn } from "../../evidence/jev/thresholds";
import { pathsOf, type Selection } from "../../model/change";
import type { WorkspacePath } from "../../model/paths";
import type { Review } from "../../model/review";

/** What the user is told before a commit. */
export interface CommitPreview {
  digest: string;
  agent: string;
  /** One for each change. A rename goes by its new path. */
  files: WorkspacePath[];
  /** Jev's objections, then the rules' warnings about those files. */
  worries: string[];
}

export function previewCommit(workspace: Workspace, id: string, selection?: Selection): CommitPreview {
  const review = reviewOf(workspace, id);
  const selected = selection && new Set(selection.map(({ path }) => path));
  const chosen = review.changes.filter(({ path }) => selected?.has(path) ?? true);
  return {
    digest: review.digest,
    agent: review.agent,
    files: chosen.map(({ path }) => path),
    worries: worriesIn(review, new Set(chosen.flatMap(pathsOf))),
  };
}

function worriesIn({ findings, verdict, settings }: Review, paths: ReadonlySet<WorkspacePath>): string[] {
  const warnings = findings
    .filter(({ severity, path }) => severity === "warn" && paths.has(path))
    .map(({ path, line, message }) => `${path}${line ? `:${line}` : ""}: ${message}`);
  const objections = verdict ? objectionsIn(verdict, settings) : [];
  if (verdict?.decision === "reject" && objections.length === 0)
    objections.push("Jev leans to reject the change.");
  return [...objections, ...warnings];
}
