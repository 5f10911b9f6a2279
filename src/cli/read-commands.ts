import { type Command, InvalidArgumentError, Option } from "commander";
import { connectionStatuses } from "../agents/connect/status";
import { jevRequestsOf } from "../engine/judging";
import { overviewOf } from "../engine/overview";
import { reviewOf } from "../engine/review";
import { refresh } from "../engine/revise";
import { listTransactions } from "../engine/status";
import type { Workspace } from "../engine/workspace";
import { messageOf } from "../model/errors";
import { printable } from "../model/text";
import { auditEntryJson, reviewJson, statusJson, transactionJson } from "./json";
import type { Output } from "./output";
import { printPatch } from "./print-patch";
import { renderReview, renderRow } from "./review-text";
import type { Session } from "./session";
import { renderStatus } from "./status-text";

/** The verbs that only look. */
export function addReadCommands(program: Command, session: Session): void {
  const { output } = session;

  program
    .command("list")
    .description("list the workspace's transactions, newest first")
    .action(async () => {
      const { transactions: listed, damaged } = listTransactions(await session.open());
      output.result(listed.map(transactionJson), (colors) =>
        listed.length > 0
          ? listed.map((record) => renderRow(record, colors))
          : ["No transactions yet. Start one with: anteroom run -- COMMAND"],
      );
      for (const { problem } of damaged) output.notice(problem);
    });

  program
    .command("show")
    .description("show a transaction: its evidence, ledger and diff")
    .argument("<id>")
    .option("--patch", "print only a patch that git apply accepts")
    .addOption(new Option("--jev-request", "print only what Jev was sent, or would be").conflicts("patch"))
    .action(async (prefix: string, options: { patch?: true; jevRequest?: true }) => {
      const workspace = await session.open();
      const id = workspace.tasks.resolve(prefix);
      // A full disk must not keep anyone from reading what is held.
      await refresh(workspace, id).catch((error: unknown) => output.notice(messageOf(error)));
      if (options.jevRequest) return printJevRequests(output, workspace, id);
      const review = reviewOf(workspace, id);
      if (options.patch) return printPatch(output, workspace, review);
      output.result(reviewJson(review), (colors) =>
        renderReview(review, (change) => workspace.contents.diffOf(change), colors),
      );
    });

  program
    .command("status")
    .description("show the guard, the settings, and how Jev has been doing")
    .action(async () => {
      const workspace = await session.open();
      const [overview, agents] = [overviewOf(workspace), connectionStatuses(workspace)];
      output.result(statusJson(overview, agents), (colors) => renderStatus(overview, agents, colors));
    });

  program
    .command("log")
    .description("read the audit log, oldest first")
    .option("-n, --last <count>", "only the last entries", parseCount)
    .action(async ({ last }: { last?: number }) => {
      const entries = (await session.open()).store.audit.entries().slice(last === undefined ? 0 : -last);
      output.result(entries.map(auditEntryJson), ({ dim }) =>
        entries.map(({ at, event, by, transaction = "", summary, past }) =>
          [
            dim(new Date(at).toLocaleString("sv")),
            transaction.padEnd(6),
            event.padEnd(10),
            dim(by.padEnd(8)),
            printable(past ? `${summary} Went past: ${past.join("; ")}` : summary),
          ].join("  "),
        ),
      );
    });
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

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above zero.");
  return Number(text);
}
