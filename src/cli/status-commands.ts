import type { Command } from "commander";
import { connectionStatuses } from "../agents/connect/status";
import { diagnose, diagnosisLines } from "../agents/doctor/doctor";
import { overviewOf } from "../engine/overview";
import { printable } from "../model/text";
import { auditEntryJson, statusJson } from "./json";
import { parseCount } from "./options";
import type { Session } from "./session";
import { renderStatus } from "./status-text";

/** The verbs that look at the workspace as a whole. */
export function addStatusCommands(program: Command, session: Session): void {
  const { output } = session;

  program
    .command("status")
    .description("show the guard, the settings, and how Jev has been doing")
    .action(async () => {
      const workspace = await session.open();
      const [overview, agents] = [overviewOf(workspace), connectionStatuses(workspace)];
      output.result(statusJson(overview, agents), (colors) => renderStatus(overview, agents, colors));
    });

  program
    .command("doctor")
    .description("say what guard this machine gives, and check git, the agents and the way to Jev")
    .action(async () => {
      // Inside a run, the probes would find that run's sandbox.
      session.requireUser();
      const diagnosis = await diagnose(await session.locate());
      output.result(diagnosis, () => diagnosisLines(diagnosis));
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
