import type { Command } from "commander";
import { treeBytes } from "../disk/files";
import { freeShadows, prune } from "../engine/prune";
import { standingsOf } from "../engine/standing";
import { listTransactions } from "../engine/status";
import type { Workspace } from "../engine/workspace";
import { messageOf } from "../model/errors";
import { isHeld } from "../model/states";
import { count, printable } from "../model/text";
import type { Transaction } from "../model/transaction";
import { checkFormat, locateStateFolder } from "../store/state-folder";
import { readIdentity, Store, storeFolders } from "../store/store";
import { rowJson } from "./json";
import { type Row, renderRows } from "./list-text";
import type { Session } from "./session";

/** The verbs that are about many transactions at once. */
export function addListCommands(program: Command, session: Session): void {
  const { output } = session;

  program
    .command("list")
    .description("list the workspace's transactions, newest first")
    .option("--all", "every workspace, with what waits in it and the disk that it uses")
    .action(async ({ all }: { all?: true }) => {
      output.progress("Looking…");
      if (all) return listAll(session);
      const workspace = await session.open();
      const { transactions, damaged } = listTransactions(workspace);
      const rows = rowsOf(workspace, transactions);
      output.result(rows.map(rowJson), (colors) =>
        rows.length > 0
          ? renderRows(rows, colors)
          : ["No transactions yet. Start one with: anteroom run -- COMMAND"],
      );
      for (const { problem } of damaged) output.notice(problem);
    });

  program
    .command("prune")
    .description("free the disk of every workspace's idle copies, and of history past its limits")
    .action(async () => {
      session.requireUser();
      const pruned: { workspace: string; freed: number; bytes: number }[] = [];
      for (const store of allStores()) {
        output.progress(`Pruning ${store.root}…`);
        const before = treeBytes(store.folder);
        try {
          freeShadows(store);
          await prune(openReadable(session, store));
        } catch (error) {
          output.notice(`The history of ${store.root} was left as it is: ${messageOf(error)}`);
        }
        const bytes = treeBytes(store.folder);
        pruned.push({ workspace: store.root, freed: Math.max(0, before - bytes), bytes });
      }
      const total = (key: "freed" | "bytes"): string =>
        spellBytes(pruned.reduce((sum, each) => sum + each[key], 0));
      output.result(pruned, () => [
        `Freed ${total("freed")}. ${total("bytes")} remain in ${count(pruned.length, "workspace")}: what waits, and history that storage.keepDays keeps.`,
      ]);
    });
}

function listAll(session: Session): void {
  const places = allStores().map((store) => {
    const place = { workspace: store.root, bytes: treeBytes(store.folder) };
    try {
      const workspace = openReadable(session, store);
      const held = listTransactions(workspace).transactions.filter(({ state }) => isHeld(state));
      return { ...place, rows: rowsOf(workspace, held), problem: undefined };
    } catch (error) {
      return { ...place, rows: [], problem: `${messageOf(error)} Its work is kept in ${store.folder}.` };
    }
  });
  session.output.result(
    places.map(({ rows, ...place }) => ({ ...place, waiting: rows.map(rowJson) })),
    (colors) =>
      places.length === 0
        ? ["No workspace has used Anteroom yet."]
        : places.flatMap(({ workspace, bytes, rows, problem }) => [
            `${colors.bold(printable(workspace))}  ${problem ? "" : `${rows.length} waiting, `}${spellBytes(bytes)}`,
            ...(problem ? [colors.yellow(printable(problem))] : renderRows(rows, colors)).map(
              (line) => `  ${line}`,
            ),
          ]),
  );
}

function rowsOf(workspace: Workspace, transactions: readonly Transaction[]): Row[] {
  const standings = standingsOf(workspace, transactions);
  return transactions.map((record) => ({ record, standing: standings.get(record.id) }));
}

function allStores(): Store[] {
  const stateFolder = locateStateFolder();
  checkFormat(stateFolder);
  return storeFolders(stateFolder).flatMap((folder) => {
    const root = readIdentity(folder)?.root;
    const store = root === undefined ? undefined : new Store(stateFolder, root);
    return store?.folder === folder ? store : [];
  });
}

function openReadable(session: Session, store: Store): Workspace {
  if (store.isOutdated()) throw new Error('It has yet to be upgraded, which "anteroom list" there does.');
  return session.workspaceAt(store.root);
}

function spellBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power > 1 ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}
