import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Agent, setUpAgent } from "../agents/support/agent";
import { endTurn, write } from "../agents/support/steps";
import { CLAUDE_READY, trustInClaude } from "../agents/support/terminal";
import { makeFolder } from "../support/offline-home";
import { type Editor, startEditor } from "./support/editor";
import { packageProbe } from "./support/probe-extension";
import type { EditorWindow } from "./support/window";

const project = makeFolder({ "src/a.txt": "first line\n" }, "my project");
let claude: Agent;
let editor: Editor;
let window: EditorWindow;

const statusOf = (window: EditorWindow) => window.status("test.probe.state").innerText();

beforeAll(async () => {
  claude = await setUpAgent("claude");
  trustInClaude(claude.home, project);
  editor = await startEditor({ home: claude.home, vsix: [packageProbe()], askForTrust: true });
  window = await editor.open(project);
  await window.answerTrust(true);
});

afterAll(async () => {
  await editor?.close();
  claude?.model.close();
});

test("drives the palette, a quick pick, an input box, a dialog, a notification and a webview", async () => {
  await window.command("Probe: Ask");
  await expect.poll(() => window.choices()).toEqual(["Red wine", "Red"]);
  await window.pick("Red");
  await window.answer("Your name", "Tester");
  expect(await window.answerDialog("Go on")).toContain("Sure?");
  await window.answerNotification("Nearly there", "Open");
  expect(await window.webview.getByRole("heading").innerText()).toBe("Red,Tester,Go on,Open");
});

test.for([
  ["light", "vscode-light"],
  ["high-contrast", "vscode-high-contrast"],
  ["high-contrast-light", "vscode-high-contrast-light"],
  ["dark", "vscode-dark"],
] as const)("switches to the %s theme, from a focused webview", async ([theme, kind]) => {
  await window.webview.getByRole("heading").click();
  await window.setTheme(theme);
  await expect.poll(() => window.webview.locator("body").getAttribute("data-vscode-theme-kind")).toBe(kind);
});

test("keeps Claude Code open in a terminal", async () => {
  claude.model.script(write("b.txt", "b\n"), endTurn("Wrote it."));
  await window.newTerminal();
  await window.enterInTerminal("claude");
  await window.waitForTerminal(CLAUDE_READY);
  await window.enterInTerminal("Write a file");
  await window.waitForTerminal("Wrote it.");
  expect(readFileSync(join(project, "b.txt"), "utf8")).toBe("b\n");
  expect(readFileSync(await window.screenshot("harness"), "latin1")).toMatch(/^.PNG/);
});

test("reloads, and opens a file", async () => {
  await window.reload();
  await expect.poll(() => statusOf(window)).toContain("1 roots, trusted: true");
  await window.openFile("src/a.txt");
  await window.page.locator(".view-line", { hasText: "first line" }).waitFor();
});

test("opens a second window, on two roots that are not trusted", async () => {
  const second = await editor.open([makeFolder(), makeFolder()]);
  await second.answerTrust(false);
  await expect.poll(() => statusOf(second)).toContain("2 roots, trusted: false");
  expect(await statusOf(window)).toContain("1 roots, trusted: true");
});
