import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { untilShown } from "../support/first-look";
import { until } from "../support/until";
import { suite } from "./suite";
import type { activate } from "./tracked";

const extension = vscode.extensions.getExtension<ReturnType<typeof activate>>("anteroom.anteroom");
assert(extension);
const root = vscode.workspace.workspaceFolders?.[0].uri.fsPath ?? "";
const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };
const cliArgs = (folder: string) => [join(extension.extensionPath, "dist/cli.js"), "--json", "-C", folder];
const read = (path: string) => readFileSync(join(root, path), "utf8");

async function cli(args: string[], folder = root) {
  const options = { env, maxBuffer: 2 ** 28 };
  return JSON.parse(
    (await promisify(execFile)(process.execPath, [...cliArgs(folder), ...args], options)).stdout,
  );
}

/** Holds a patch that creates these files. */
async function propose(files: Record<string, string>, folder = root) {
  const parts = Object.entries(files).map(
    ([path, text]) => `*** Add File: ${path}\n${text.replace(/^/gm, "+")}\n`,
  );
  const patch = join(mkdtempSync(join(tmpdir(), "patch-")), "patch");
  writeFileSync(patch, `*** Begin Patch\n${parts.join("")}*** End Patch\n`);
  const { id, digest } = await cli(["propose", patch], folder);
  return { root: folder, id, digest };
}

function seeStatus(pattern: RegExp) {
  const item = extension?.exports.made.get("createStatusBarItem") as vscode.StatusBarItem;
  return until(() => assert.match(item.text, pattern));
}

/** From the extension's log, where a user would find them. */
function workerIds() {
  const log = readFileSync(join(extension?.exports.context.logUri.fsPath ?? "", "Anteroom.log"), "utf8");
  return [...log.matchAll(/runs as process (\d+)/g)].map(([, id]) => Number(id));
}

const execute = vscode.commands.executeCommand;

/** Opens a file's diff, and returns the documents of its two sides. */
async function openSides({ id, digest }: { id: string; digest: string }, path: string) {
  await execute("anteroom.openFile", { root, id, digest, path });
  const { input } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {};
  assert(input instanceof vscode.TabInputTextDiff);
  return Promise.all([input.original, input.modified].map((uri) => vscode.workspace.openTextDocument(uri)));
}

async function replace(document: vscode.TextDocument, old: string, text: string) {
  const at = document.getText().indexOf(old);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    document.uri,
    new vscode.Range(document.positionAt(at), document.positionAt(at + old.length)),
    text,
  );
  assert(await vscode.workspace.applyEdit(edit));
}

export const run = suite({
  async "activates, with every command that it declares"() {
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    for (const { command } of extension.packageJSON.contributes.commands)
      assert(registered.includes(command), command);
    await seeStatus(/Not guarding/);
  },

  async "a save of the proposed side is a revision, whatever the file's name"() {
    const path = "deep/a b#?%20&é.txt";
    const ref = await propose({ [path]: "1" });
    await seeStatus(/1 waiting/);
    await execute("anteroom.openFile", { ...ref, path });
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.query.includes("side=proposed"));
    assert.equal(document?.getText(), "1\n");
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(0, 0, 0, 1), "2");
    assert(await vscode.workspace.applyEdit(edit));
    assert(await document.save());

    await execute("anteroom.discard", ref);
    assert.equal((await cli(["show", ref.id])).state, "pending", "an old digest decides nothing");
    await until(() => cli(["commit", ref.id]));
    assert.equal(read(path), "2\n");
    await until(async () => assert.equal((await vscode.workspace.fs.stat(document.uri)).permissions, 1));
    await execute("workbench.action.closeAllEditors");
  },

  async "the proposed side is formatted as the real file would be"() {
    writeFileSync(join(root, "untidy.js"), "function price(a,b){\nreturn a*b\n}\n");
    const held = await cli(["run", "--", "sed", "-i", "1i const tax=2\\nconst fee=3", "untidy.js"]);
    const [before, proposed] = await openSides(held, "untidy.js");
    const options = { tabSize: 2, insertSpaces: true };
    const edit = new vscode.WorkspaceEdit();
    await until(async () => {
      const edits = await execute<vscode.TextEdit[]>(
        "vscode.executeFormatDocumentProvider",
        proposed.uri,
        options,
      );
      assert(edits?.length);
      edit.set(proposed.uri, edits);
    });
    assert(await vscode.workspace.applyEdit(edit));
    assert(await proposed.save());
    assert.deepEqual(vscode.languages.getDiagnostics(before.uri), []);
    await until(() => cli(["commit", held.id]));
    assert.equal(
      read("untidy.js"),
      "const tax = 2\nconst fee = 3\nfunction price(a, b) {\n  return a * b\n}\n",
    );
    await execute("workbench.action.closeAllEditors");
  },

  async "in a conflict, the workspace's side has the user's own line"() {
    writeFileSync(join(root, "clash.txt"), "base\n");
    const held = await cli(["run", "--", "sh", "-c", "echo agent > clash.txt"]);
    const [before, proposed] = await openSides(held, "clash.txt");
    writeFileSync(join(root, "clash.txt"), "mine\n");
    await seeStatus(/needs attention/);
    await until(() => assert.equal(before.getText(), "mine\n"));
    writeFileSync(join(root, "clash.txt"), "mine, again\n");
    await until(() => assert.equal(before.getText(), "mine, again\n"));
    assert.equal(proposed.getText(), "agent\n");
    await execute("workbench.action.closeAllEditors");
    await cli(["discard", held.id]);
  },

  async "an open file follows the rest after a partial commit, with what was typed in it"() {
    const ref = await propose({ "first.txt": "first", "rest.txt": "rest" });
    await seeStatus(/1 waiting/);
    const [, proposed] = await openSides(ref, "rest.txt");
    await replace(proposed, "rest", "corrected");
    await until(() => assert(proposed.isDirty));
    await assert.rejects(cli(["commit", ref.id]), { code: 3, stdout: /unsaved changes in rest.txt/ });
    await cli(["commit", ref.id, "--only", "first.txt"]);
    assert(await proposed.save());
    await until(async () => cli(["commit", (await cli(["show", ref.id])).restIn]));
    assert.equal(read("rest.txt"), "corrected\n");
    assert.equal(proposed.getText(), "corrected\n");
    await execute("workbench.action.closeAllEditors");
  },

  async "a file whose name is not UTF-8 opens in the diff editor"() {
    if (process.platform !== "linux") return;
    const { id, digest, changes } = await cli(["run", "--", "sh", "-c", "echo odd > $(printf 'caf\\351')"]);
    await execute("anteroom.openFile", { root, id, digest, path: changes[0].path });
    const texts = vscode.window.visibleTextEditors.map(({ document }) => document.getText());
    await execute("workbench.action.closeAllEditors");
    await cli(["discard", id]);
    assert(texts.includes("odd\n"), texts.join());
  },

  async "an unsaved notebook stops a commit, even while the engine is stuck"() {
    const script = "require('fs').appendFileSync('sheet.ipynb', ' ')";
    const { id } = await cli(["run", "--", "node", "-e", script]);
    const notebook = await vscode.workspace.openNotebookDocument(vscode.Uri.file(join(root, "sheet.ipynb")));
    await vscode.window.showNotebookDocument(notebook);
    const [worker] = workerIds();
    const pause = (signal: string) => process.platform !== "win32" && process.kill(worker, signal);
    pause("SIGSTOP");
    try {
      const edit = new vscode.WorkspaceEdit();
      const cell = new vscode.NotebookCellData(vscode.NotebookCellKind.Markup, "mine", "markdown");
      edit.set(notebook.uri, [vscode.NotebookEdit.insertCells(0, [cell])]);
      await vscode.workspace.applyEdit(edit);
      await until(() => assert(notebook.isDirty));
      await assert.rejects(cli(["commit", id]), { code: 3, stdout: /unsaved changes in sheet.ipynb/ });
    } finally {
      pause("SIGCONT");
    }
    await execute("workbench.action.revertAndCloseActiveEditor");
    await until(() => cli(["commit", id]));
  },

  async "the engine comes back when it is killed"() {
    await seeStatus(/Not guarding/);
    process.kill(workerIds()[0], "SIGKILL");
    const ref = await propose({ "after.txt": "after" });
    await seeStatus(/1 waiting/);
    await execute("anteroom.discard", ref);
    await seeStatus(/Not guarding/);
  },

  async "a run without a sandbox is called the weaker guard, and a killed run's work is captured"() {
    if (process.platform === "win32") return;
    await cli(["config", "set", "run.sandbox", "false"]);
    const script = "echo kept > killed.txt; while :; do date +%N >> killed.txt; sleep 0.05; done";
    const args = [...cliArgs(root), "run", "--isolation", "copy", "--", "sh", "-c", script];
    const child = spawn(process.execPath, args, { env, detached: true, stdio: "ignore" });
    try {
      await seeStatus(/Weaker guard/);
      await until(async () => assert.equal((await cli(["list"]))[0].state, "open"));
    } finally {
      process.kill(-Number(child.pid), "SIGKILL");
    }
    await once(child, "exit");
    await cli(["config", "set", "run.sandbox", "true"]);
    await seeStatus(/1 waiting/);
    await cli(["commit", (await cli(["list"]))[0].id]);
    assert.match(read("killed.txt"), /^kept\n/);
    await seeStatus(/Not guarding/);
  },

  async "a folder that is added brings its reviews, and takes them when it goes"() {
    const third = join(mkdtempSync(join(tmpdir(), "added-")), "third");
    mkdirSync(third);
    await propose({ "c.txt": "c" }, third);
    assert(vscode.workspace.updateWorkspaceFolders(2, 0, { uri: vscode.Uri.file(third) }));
    await seeStatus(/1 waiting/);
    await until(() => assert(vscode.workspace.updateWorkspaceFolders(2, 1)));
    await seeStatus(/Not guarding/);
  },

  async "4,700 files and 700,000 lines are listed, shown and discarded"() {
    const lines = (file: number) => Array.from({ length: 149 }, (_, line) => `${file} ${line}`).join("\n");
    const files = Array.from({ length: 4700 }, (_, file) => [`many/${file % 50}/${file}.txt`, lines(file)]);
    const ref = await propose(Object.fromEntries(files));
    await seeStatus(/1 waiting/);
    await execute("workbench.view.extension.anteroom");
    await execute("anteroom.openReview");
    await untilShown(ref.id);
    await execute("anteroom.discard", ref);
    await seeStatus(/Not guarding/);
  },

  async "nothing is left once it is disposed of"() {
    const { context, live } = extension.exports;
    assert([...live.values()].includes("createWebviewPanel"));
    const workers = workerIds();
    assert.equal(workers.length, 2);
    for (const subscription of context.subscriptions.splice(0)) subscription.dispose();
    assert.deepEqual([...live.values()], []);
    await until(() => assert.throws(() => process.kill(workers[1], 0), { code: "ESRCH" }));
  },

  async "draft comments that version 0.1 left in the window are taken over"() {
    const { context, activateAgain } = extension.exports;
    const { id } = await propose({ "drafted.txt": "one\ntwo" });
    const query = `${new URLSearchParams({ root, id, side: "proposed" })}`;
    const uri = vscode.Uri.file(join(root, "drafted.txt")).with({ scheme: "anteroom", query });
    await context.workspaceState.update("draftComments", [
      { uri: `${uri}`, line: 1, quote: "two", texts: ["Why two?"] },
    ]);
    activateAgain();
    await until(() => assert.equal(context.workspaceState.get("draftComments"), undefined));
    assert.match(
      JSON.stringify(await cli(["request-changes", id, "--message", "See"])),
      /drafted.txt:2.*Why two/,
    );
  },
});
