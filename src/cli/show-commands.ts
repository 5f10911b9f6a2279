import { type Command, Option } from "commander";
import { diffChange } from "../diff/file-diff";
import { changesOf, statsOf } from "../engine/content";
import { ignoredFiles } from "../engine/ignored";
import { jevRequestsOf } from "../engine/judging";
import { flagsOf } from "../engine/reading";
import { reviewOf } from "../engine/review";
import { refresh } from "../engine/revise";
import { changesUnder } from "../engine/split";
import type { Workspace } from "../engine/workspace";
import type { IgnoredFile } from "../model/change";
import { AnteroomError, messageOf } from "../model/errors";
import type { FileSummary } from "../model/file-diff";
import type { Review } from "../model/review";
import { printable } from "../model/text";
import { inReadingOrder } from "../reading/reading";
import { changeLine, diffLines, size } from "./diff-text";
import { diffJson, reviewJson } from "./json";
import { markdownOf } from "./markdown";
import type { Output } from "./output";
import { printPatch } from "./print-patch";
import { fullReviewOf, renderLedger } from "./review-text";
import type { Session } from "./session";

const VIEWS = ["ledger", "markdown", "patch", "jevRequest", "ignored"] as const;
type ShowFlags = Partial<Record<(typeof VIEWS)[number], true | string>>;

interface DiffFlags {
  stat?: true;
  ignoreAllSpace?: true;
  since?: string;
}

/** The verbs that show one transaction. */
export function addShowCommands(program: Command, session: Session): void {
  const { output } = session;
  const open = async (typed: string | undefined): Promise<{ workspace: Workspace; id: string }> => {
    output.progress("Reading the changes…");
    const workspace = await session.open();
    const id = workspace.tasks.resolve(typed);
    // A full disk must not keep anyone from reading what is held.
    await refresh(workspace, id).catch((error: unknown) => output.notice(messageOf(error)));
    return { workspace, id };
  };

  program
    .command("show")
    .description(
      "show what needs attention in a transaction, and its changes, with the mechanical ones folded",
    )
    .argument("[id]")
    .addOption(view("--ledger", "print only the ledger: all that the agent and the reviewer did"))
    .addOption(view("--ignored [folder]", "list only the ignored files that the agent changed"))
    .addOption(view("--markdown", "print only the record for a pull request"))
    .addOption(view("--patch", "print only a patch that git apply accepts"))
    .addOption(view("--jev-request", "print only what Jev was sent, or would be"))
    .action(async (typed: string | undefined, flags: ShowFlags) => {
      const { workspace, id } = await open(typed);
      if (flags.jevRequest) return printJevRequests(output, workspace, id);
      if (flags.ignored) {
        const [folder] = flags.ignored === true ? [] : session.pathsIn(workspace, [flags.ignored]);
        return printIgnored(output, ignoredFiles(workspace.tasks.transaction(id), folder));
      }
      const review = reviewOf(workspace, id);
      if (flags.patch) return printPatch(output, workspace, review);
      if (flags.markdown) {
        const markdown = await markdownOf(workspace, review);
        return output.result({ ...reviewJson(review), markdown }, () => [markdown]);
      }
      if (flags.ledger || output.isJson)
        return output.page(reviewJson(review), (colors) => renderLedger(review, colors));
      output.page(null, await fullReviewOf(workspace, review));
    });

  program
    .command("diff")
    .usage("[options] [id] [-- <path...>]")
    .description("show every changed line of a transaction, or of some paths or globs")
    .argument("[id]")
    .argument("[path...]")
    .option("--stat", "only the files and their sizes")
    .option("-w, --ignore-all-space", "leave out lines that differ only in white space")
    .option("--since <revision>", "only what has changed since that revision, by its number or digest")
    .action(async (_id: unknown, _paths: unknown, flags: DiffFlags, { args }: Command) => {
      const [typed, paths] = session.idAndRest(args);
      const { workspace, id } = await open(typed);
      const review = reviewOf(workspace, id);
      const all = flags.since === undefined ? review.changes : changesSince(workspace, review, flags.since);
      const known = [...all, ...review.changes, ...review.ignored];
      const named = new Set(changesUnder(known, session.filesIn(workspace, id, paths)));
      const chosen = paths.length > 0 ? [...all, ...review.ignored].filter((each) => named.has(each)) : all;
      const diffs = inReadingOrder(chosen, flagsOf(review))
        .map((change) =>
          diffChange(change, workspace.store.blobs.read, { ignoresSpace: flags.ignoreAllSpace }),
        )
        .filter(
          ({ kind, content, hunkCount, notes }) =>
            kind !== "modify" || content !== "text" || hunkCount + notes.length > 0,
        );
      const stats = statsOf({ changes: diffs });
      output.page(diffJson(review, stats, diffs, !flags.stat), (colors) =>
        flags.stat
          ? [...diffs.map((diff) => changeLine(diff, colors)), size(stats, colors)]
          : diffs.flatMap((diff) => diffLines(diff, colors)).slice(1),
      );
    });
}

function view(flag: string, description: string): Option {
  const option = new Option(flag, description);
  return option.conflicts(VIEWS.filter((name) => name !== option.attributeName()));
}

function changesSince(workspace: Workspace, { id, digest, revision }: Review, typed: string): FileSummary[] {
  const since = [...workspace.tasks.transaction(id).revisions.values()].find((each) =>
    typed.length < 8 ? String(each.number) === typed : each.digest.startsWith(typed),
  );
  if (since) return changesOf(workspace, id, digest, since.digest);
  throw new AnteroomError("invalid", `${id} has no revision "${typed}". Its latest is ${revision}.`);
}

function printIgnored(output: Output, files: readonly IgnoredFile[]): void {
  output.page(
    files.map(({ path, isDeleted }) => ({ path, deleted: isDeleted })),
    () =>
      files.length > 0
        ? files.map(({ path, isDeleted }) => `${isDeleted ? "Deleted" : "Wrote  "}  ${printable(path)}`)
        : ["No ignored file has changed there."],
  );
}

async function printJevRequests(output: Output, workspace: Workspace, id: string): Promise<void> {
  const { sent, requests } = await jevRequestsOf(workspace, id);
  if (!sent) output.notice("This has not been sent. It is what Jev would be asked.");
  output.result(requests, () =>
    JSON.stringify(requests, null, 2)
      .split("\n")
      .map(process.stdout.isTTY ? printable : String),
  );
}
