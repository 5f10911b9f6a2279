import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test, vi } from "vitest";
import { type JevServer, startJevServer } from "../support/jev-server";
import { makeHome } from "../support/offline-home";
import { type Editor, startEditor } from "./support/editor";
import { Repository, Reviewer } from "./support/reviewer";

const home = makeHome();
const [client, server, stranger] = ["client", "server", "stranger"].map(
  (name) => new Repository(home, { "package.json": `{ "name": "${name}" }\n` }, name),
);
let jev: JevServer;
let editor: Editor;
let roots: Reviewer;
let other: Reviewer;

beforeAll(async () => {
  jev = await startJevServer();
  home.env.TYPESAFE_BASE_URL = jev.url;
  editor = await startEditor({ home, askForTrust: true });
  // The one that is removed comes second: without its first folder, the editor reloads the whole window.
  roots = new Reviewer(await editor.open([server.root, client.root]));
  await roots.window.answerTrust(true);
  await roots.started();
  await roots.window.command("Anteroom: Connect Jev");
  await roots.window.pick("client");
  await roots.window.answerDialog("Continue");
  await roots.window.answer("API key", jev.apiKey);
  await vi.waitUntil(async () => (await client.cli("config", "get", "jev.mode")) === "advise", 60_000);
  other = new Reviewer(await editor.open(stranger.root));
  await other.window.answerTrust(false);
  await other.started();
}, 480_000);

beforeEach(({ task }) => onTestFailed(async () => void (await roots.window.screenshot(`failed ${task.id}`))));

afterAll(async () => {
  await editor?.close();
  await jev?.close();
});

test("an untrusted window shows its own proposal alone, and runs and sends nothing until it is trusted", async () => {
  await stranger.cli("config", "set", "jev.mode", "enforce");
  await stranger.hold("Add a note", "echo note > note.txt");
  await other.openWaiting("Add a note");
  await other.see("This workspace is not trusted");
  await other.picture("untrusted");
  expect(await other.button("Try…").isDisabled()).toBe(true);
  await roots.seeStatus("Not guarding");
  expect(jev.requests).toEqual([]);

  await other.window.command("Workspaces: Manage Workspace Trust");
  await other.window.page
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await expect.poll(() => stranger.read("note.txt")).toBe("note\n");
  expect(jev.requests).toHaveLength(1);
  await other.window.close();
});

test("each root keeps its own package.json and its own consent", async () => {
  jev.reset();
  await server.hold("Rename the server", "sed -i s/server/api/ package.json");
  await client.hold("Rename the client", "sed -i s/client/web/ package.json");
  await roots.window.page.bringToFront();
  await roots.openWaiting("Rename the server", "2 waiting");
  await roots.see("Jev is off");
  await roots.press(/^Commit/);
  await roots.seeState("Committed");
  expect([client, server].map((root) => root.read("package.json"))).toEqual([
    '{ "name": "client" }\n',
    '{ "name": "api" }\n',
  ]);
  await roots.press("Next Review (1 waiting)");
  await roots.see("sh in client");
  await roots.see("94%");
  expect(jev.requests.map(({ text }) => text.includes("Rename the client"))).toEqual([true]);
});

test("a folder that is removed takes its reviews along", async () => {
  await roots.window.command("Workspaces: Remove Folder from Workspace...");
  await roots.window.pick("client");
  await roots.seeStatus("Not guarding");
});

test("a window on one folder of a repository reviews and watches all of it", async () => {
  const mono = new Repository(home, { "packages/app/a.txt": "a\n", "shared.txt": "shared\n" }, "mono");
  const inner = new Reviewer(await editor.open(join(mono.root, "packages/app")));
  await inner.window.answerTrust(true);
  await inner.started();
  await inner.window.command("Anteroom: Start Guarded Agent");
  await inner.window.quickInput.getByText("Start Guarded Agent", { exact: true }).waitFor();
  if (await inner.window.quickInput.getByText("Another Command…").isVisible())
    await inner.window.pick("Another Command…");
  await inner.window.answer("Press 'Enter'", "cp a.txt ../../shared.txt");
  await inner.openWaiting("shared.txt");

  mono.write({ "shared.txt": "mine\n" });
  await inner.see(/conflict/i);
  await inner.window.close();
});
