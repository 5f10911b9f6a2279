import { objectionsIn } from "../evidence/jev/thresholds";
import { pathsOf } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { DiffLine } from "../model/file-diff";
import type { Finding } from "../model/finding";
import type { WorkspacePath } from "../model/paths";
import { listSome } from "../model/text";
import type { Content } from "../model/transaction";
import { findingsBeyondRules } from "./claims";
import { checkRules } from "./evidence";
import { draftMessage, type GitChoices, keepsCommits } from "./git-commit/prepare";
import { marksOf } from "./marks";
import { readPolicy } from "./policy";
import { contentOf, type Part, partOf } from "./split";
import { statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import type { Workspace } from "./workspace";

/** What the user is told before a commit. It is all about what is ticked. */
export interface CommitPreview {
  digest: string;
  agent: string;
  /** One for each change. A rename goes by its new path. */
  files: WorkspacePath[];
  /** What speaks against it. The user is asked first. */
  concerns: string[];
  /** What stops it. */
  obstacles: string[];
  /** The message of the git commit that Anteroom would make, if it would make one. */
  draft?: string;
}

export async function previewCommit(
  workspace: Workspace,
  id: string,
  part: Part & { git?: GitChoices } = {},
): Promise<CommitPreview> {
  const stored = workspace.tasks.transaction(id);
  const { digest, agent, conflicts } = statusOf(stored);
  try {
    const { chosen, rest } = partOf(stored, part);
    const landing = contentOf(stored, chosen);
    const work = workspace.contents.of(stored).git;
    const keeps = part.git !== undefined && rest.length === 0 && keepsCommits(stored, part.git);
    const findings = await checkRules(stored, landing);
    const paths = new Set(landing.changes.flatMap(pathsOf));
    const unseen = marksOf(workspace, { id }).news.flatMap(({ path }) => (paths.has(path) ? path : []));
    const concerns = [
      ...concernsAbout(stored, landing, findings, keeps),
      ...(unseen.length > 0 ? [`You have not seen the latest changes to ${listSome(unseen)}.`] : []),
    ];
    const obstacles = [
      ...conflicts.filter(({ path }) => paths.has(path)).map(({ path, reason }) => `${path}: ${reason}`),
      ...findings.filter(({ severity }) => severity === "deny").map(describe),
    ];
    const makesCommit = part.git && !(keeps && work?.uncommitted.length === 0);
    const draft = makesCommit ? await draftMessage(stored, keeps ? undefined : work) : undefined;
    return { digest, agent, files: landing.changes.map(({ path }) => path), concerns, obstacles, draft };
  } catch (error) {
    if (!(error instanceof AnteroomError && (error.code === "invalid" || error.code === "conflict")))
      throw error;
    return { digest, agent, files: [], concerns: [], obstacles: [error.message] };
  }
}

/** `findings` are those on the part that would land. */
export function concernsAbout(
  stored: StoredTransaction,
  landing: Content,
  findings: readonly Finding[],
  takesCommits: boolean,
): string[] {
  const { workspace, latest, failedChecks } = stored;
  const [{ problem }, settings] = [readPolicy(workspace), workspace.store.settings.read()];
  const verdict =
    settings["jev.mode"] !== "off" && stored.evidenceOn("jev", latest.digest)?.judgement.verdict;
  const objections = verdict ? objectionsIn(verdict, settings) : [];
  if (verdict && verdict.decision === "reject" && objections.length === 0)
    objections.push("Jev leans to reject the change.");
  return [
    ...failedChecks.map((command) => `A check failed: ${command}`),
    ...(problem === undefined ? [] : [`The policy was not applied: ${problem}`]),
    ...objections,
    ...[...findings, ...findingsBeyondRules(stored).filter((finding) => isLanding(stored, landing, finding))]
      .filter(({ severity, commit }) => severity === "warn" && (takesCommits || !commit))
      .map(describe),
  ];
}

/** An experiment on the whole is not run again for a part, so its finding goes with its line. */
function isLanding(stored: StoredTransaction, landing: Content, { path, line, side }: Finding): boolean {
  const { contents } = stored.workspace;
  const linesIn = ({ changes }: Content): DiffLine[] | undefined => {
    const change = changes.find((each) => each.path === path);
    return (
      change &&
      contents.diffOf(change).hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind !== "context"))
    );
  };
  const [whole, part] = [linesIn(contents.of(stored)), linesIn(landing)];
  if (!whole || !part) return !whole;
  const own = line && whole.find((each) => (side ? each.oldLine : each.newLine) === line);
  return !own || part.some(({ kind, text }) => kind === own.kind && text === own.text);
}

function describe({ path, line, message }: Finding): string {
  return `${path}${line ? `:${line}` : ""}: ${message}`;
}
