import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { type Files, type Home, makeFolder, writeFiles } from "../../support/offline-home";
import { CHECKOUT } from "../../support/tools";
import type { EditorWindow } from "./window";

/** A project folder, and the command line as its owner would use it beside the editor. */
export class Repository {
  readonly root: string;

  constructor(
    private readonly home: Home,
    files: Files,
    name?: string,
  ) {
    this.root = makeFolder(files, name);
    execFileSync("sh", ["-ec", "git init -q -b master; git add -A; git commit -q --allow-empty -m base"], {
      cwd: this.root,
      env: home.env,
    });
  }

  git(words: string) {
    return `${execFileSync("git", words.split(" "), { cwd: this.root, env: this.home.env })}`;
  }

  read(path: string) {
    return existsSync(join(this.root, path)) ? readFileSync(join(this.root, path), "utf8") : undefined;
  }

  write(files: Files) {
    writeFiles(this.root, files);
  }

  async cli(...args: string[]) {
    const command = [join(CHECKOUT, "dist/cli.js"), "--json", "-C", this.root, ...args];
    const options = { env: this.home.env, maxBuffer: 2 ** 28 };
    return JSON.parse((await promisify(execFile)(process.execPath, command, options)).stdout);
  }

  /** Holds what a shell script does. Resolves to the transaction's id. */
  async hold(intent: string, script: string): Promise<string> {
    return (await this.cli("run", `--intent=${intent}`, "--", "sh", "-ec", script)).id;
  }

  async discardAll() {
    for (const { id, state } of await this.cli("list"))
      if (["pending", "denied", "stale"].includes(state)) await this.cli("discard", id);
  }
}

/** Anteroom's own parts of a window. */
export class Reviewer {
  constructor(readonly window: EditorWindow) {}

  get status() {
    return this.window.status("anteroom.anteroom.guard");
  }

  get panel() {
    return this.window.webview;
  }

  /** Extensions start last, which on a busy machine takes far longer than anything after it. */
  started() {
    return this.status.waitFor({ timeout: 180_000 });
  }

  async seeStatus(text: string) {
    await expect.poll(async () => (await this.status.innerText()).trim()).toBe(text);
  }

  /** Waits for the panel to show a text, or a text that matches. */
  async see(text: string | RegExp) {
    await this.panel.getByText(text).filter({ visible: true }).first().waitFor();
  }

  async seeState(label: string) {
    await this.panel.locator(".standing strong", { hasText: label }).waitFor();
  }

  button(name: string | RegExp) {
    return this.panel.getByRole("button", { name, exact: true }).first();
  }

  press(name: string | RegExp) {
    return this.button(name).click();
  }

  /** Opens the one review that waits, as a person would. */
  async openWaiting(request: string, status = "1 waiting") {
    await this.seeStatus(status);
    await this.status.click();
    await this.see(request);
  }

  /** Types a command into the question with this title, past any that it offers. */
  async enterCommand(title: string, line: string) {
    const { window } = this;
    await window.quickInput.getByText(title, { exact: true }).waitFor();
    if (await window.quickInput.getByText("Another Command…").isVisible())
      await window.pick("Another Command…");
    await window.answer("Press 'Enter'", line);
  }

  /** The editable side of the diff editor on show. */
  get proposedSide() {
    return this.window.page.locator(".monaco-diff-editor .editor.modified:visible").first();
  }

  /** A row of one of the side bar's lists. */
  row(text: string | RegExp) {
    return this.window.page.locator(".sidebar .monaco-list-row:visible", { hasText: text }).first();
  }

  /** Pictures for a person to look at, taken only when ANTEROOM_TEST_PICTURES is set. */
  async picture(name: string) {
    if (!process.env.ANTEROOM_TEST_PICTURES) return;
    await this.window.page.waitForTimeout(500);
    await this.window.screenshot(name);
  }
}
