import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test } from "vitest";
import { type Agent, setUpAgent } from "../agents/support/agent";
import { endTurn, meanwhile, read, replace, shell, write } from "../agents/support/steps";
import { CLAUDE_READY, trust } from "../agents/support/terminal";
import { type JevServer, startJevServer } from "../support/jev-server";
import { type Home, makeFolder, writeFiles } from "../support/offline-home";
import { snapshot } from "../support/project";
import { CHECKOUT } from "../support/tools";
import { type Editor, startEditor } from "./support/editor";
import { Repository, Reviewer } from "./support/reviewer";
import type { EditorWindow } from "./support/window";

// One sitting with the real Claude Code, in a clean editor with no Node on the PATH. Each test goes on from the last.

const TOTAL = "  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);";
const DISCOUNTED = `  const sum = items.reduce((sum, item) => sum + item.price * item.quantity, 0);
  return applyDiscount(sum, code);`;
const CART = `import type { Item } from "./item";\n\nexport function total(items: Item[]): number {\n${TOTAL}\n}\n`;
const DISCOUNT = `const RATES = new Map([["WELCOME10", 0.1]]);

export function applyDiscount(cents: number, code = ""): number {
  return Math.round(cents * (1 - (RATES.get(code) ?? 0)));
}
`;

let claude: Agent;
let jev: JevServer;
let shop: Repository;
let editor: Editor;
let window: EditorWindow;
let reviewer: Reviewer;

function takeNodeOffThePath(home: Home) {
  const programs = makeFolder({}, "programs");
  const seen = new Set(["node", "nodejs", "npm", "npx"]);
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter(existsSync)) {
    for (const name of readdirSync(folder).filter((name) => !seen.has(name))) {
      symlinkSync(join(folder, name), join(programs, name));
      seen.add(name);
    }
  }
  home.env.PATH = home.bin + delimiter + programs;
  writeFiles(home.path, { ".profile": `export PATH='${home.env.PATH}'\n` });
}

async function prompt(text: string, ...steps: Parameters<Agent["model"]["script"]>) {
  claude.model.script(...steps, endTurn(`Finished: ${text.length}`));
  await window.enterInTerminal(text);
  await window.waitForTerminal(`Finished: ${text.length}`);
  claude.model.rethrow();
}

beforeAll(async () => {
  [claude, jev] = await Promise.all([setUpAgent("claude"), startJevServer()]);
  takeNodeOffThePath(claude.home);
  claude.home.env.TYPESAFE_BASE_URL = jev.url;
  shop = new Repository(
    claude.home,
    {
      "src/cart.ts": CART,
      "src/item.ts": "export interface Item {\n  price: number;\n  quantity: number;\n}\n",
      "test/cart.test.ts": 'test("adds up a cart", () => {\n  expect(total(CART)).toBe(1250);\n});\n',
      "notes.txt": "Prices are in cents.\n",
      "old.txt": "Unused.\n",
    },
    "shop",
  );
  trust("claude", claude.home, shop.root);
  editor = await startEditor({ home: claude.home });
  window = await editor.open(shop.root);
  reviewer = new Reviewer(window);
  await reviewer.started();
});

beforeEach(({ task }) => onTestFailed(async () => void (await window.screenshot(`failed ${task.id}`))));

afterAll(async () => {
  await editor?.close();
  await jev?.close();
  claude?.model.close();
});

test("the command line works in the editor's terminals, with no Node", async () => {
  await reviewer.seeStatus("Not guarding");
  await window.newTerminal();
  await window.enterInTerminal("command -v node || anteroom list");
  await window.waitForTerminal("No transactions yet");
  await window.command("Terminal: Kill All Terminals");
});

test("Connect Jev says what will be sent, and keeps the key off the disk", async () => {
  await window.command("Anteroom: Connect Jev");
  await reviewer.picture("connect");
  expect(await window.answerDialog("Continue")).toMatch(new RegExp(`${jev.url}.*the diff`, "s"));
  await window.answer("API key", jev.apiKey);
  await expect.poll(() => shop.cli("config", "get", "jev.mode")).toBe("advise");
  expect(JSON.stringify(snapshot(claude.home.env.ANTEROOM_HOME))).not.toContain(jev.apiKey);
});

test("Claude Code's turn is held, judged and shown, and Commit writes exactly that", async () => {
  const before = snapshot(shop.root, false);
  await window.command("Anteroom: Start Guarded Agent");
  await expect.poll(() => window.choices()).toEqual(["Claude Code", "Another Command…"]);
  await window.pick("Claude Code");
  await window.waitForTerminal(CLAUDE_READY);
  await reviewer.seeStatus("Guarding");

  jev.reply({
    decision: ["review", 0.81],
    concern: ["unsafe_change", 0.74],
    answers: { tests_weakened: 0.71 },
  });
  await prompt(
    "Add discount codes to the cart",
    read("src/cart.ts"),
    replace("src/cart.ts", TOTAL, DISCOUNTED),
    write("src/discount.ts", DISCOUNT),
    shell(
      `sed -i 's/Item\\[\\])/Item[], code?: string)/; 1i import { applyDiscount } from "./discount";' src/cart.ts`,
    ),
    shell("sed -i 's/^test(/test.skip(/' test/cart.test.ts && mv notes.txt NOTES.md && rm old.txt"),
    meanwhile(() => expect(snapshot(shop.root, false)).toEqual(before)),
  );
  await reviewer.seeStatus("1 waiting");
  expect(await window.page.evaluate(() => document.activeElement?.className)).toContain("xterm");
  expect(snapshot(shop.root, false)).toEqual(before);

  await reviewer.openWaiting("Add discount codes to the cart");
  await reviewer.see("81%");
  await reviewer.see(/unsafe change/i);
  await reviewer.picture("first-review");
  await takeReadmePictures();
  await reviewer.panel.getByRole("tab", { name: /Ledger/ }).click();
  await reviewer.see(/mv notes.txt NOTES.md/);
  await reviewer.picture("ledger");
  await reviewer.panel.getByRole("tab", { name: /Changes/ }).click();
  await reviewer.see("skip");

  await reviewer.press(/^Commit/);
  await reviewer.picture("commit-anyway");
  expect(await window.answerDialog("Commit Anyway")).toContain("test/cart.test.ts:1");
  await reviewer.seeState("Committed");
  await reviewer.picture("committed");
  const cart = CART.replace(TOTAL, DISCOUNTED).replace("Item[])", "Item[], code?: string)");
  expect(
    ["src/cart.ts", "src/discount.ts", "NOTES.md", "notes.txt", "old.txt"].map((path) => shop.read(path)),
  ).toEqual([
    `import { applyDiscount } from "./discount";\n${cart}`,
    DISCOUNT,
    "Prices are in cents.\n",
    undefined,
    undefined,
  ]);
  await reviewer.seeStatus("Guarding");
});

async function takeReadmePictures() {
  if (!process.env.ANTEROOM_TEST_PICTURES) return;
  await window.command("View: Show Anteroom");
  await window.command("View: Toggle Panel Visibility");
  for (const theme of ["light", "dark"] as const) {
    await window.setTheme(theme);
    await window.page.mouse.move(200, 400);
    await window.page.waitForTimeout(1500);
    await window.page.screenshot({ path: join(CHECKOUT, `docs/images/review-${theme}.png`) });
  }
  await window.command("View: Toggle Panel Visibility");
}

test("Show What Jev Saw opens the request that the server got", async () => {
  await window.command("Anteroom: Show What Jev Saw");
  await window.page.locator(".tab.active", { hasText: "What Jev saw" }).waitFor();
  expect(JSON.parse(await window.copyActiveEditor())).toEqual(jev.requests.at(-1)?.body);
  await window.command("View: Close Editor");
});

test("Request Changes wakes the agent, and Discard writes nothing and takes the work back", async () => {
  jev.reply({});
  const before = snapshot(shop.root, false);
  await prompt("Log every total", write("src/log.ts", "export const log = console.log;\n"));
  await reviewer.openWaiting("Log every total");
  claude.model.script(endTurn("There is no shared logger."));
  await reviewer.press("Request Changes");
  await window.answer("What should the agent change?", "Use the shared logger");
  await reviewer.see("Sent to the agent");
  await window.waitForTerminal("There is no shared logger.");
  await reviewer.press("Discard");
  await reviewer.seeState("Discarded");
  expect(snapshot(shop.root, false)).toEqual(before);

  await prompt("What is left?", shell("ls src"));
  expect(claude.model.text).toContain("Use the shared logger");
  expect(claude.model.text).toContain("Discarded the changes to src/log.ts");
  expect(claude.model.results.at(-1)).toMatch(/discount\.ts\s+item\.ts\s*$/m);
  expect(claude.model.results.at(-1)).not.toContain("log.ts");
});

test("with Jev down in enforce nothing is applied, and Retry lets it decide", async () => {
  await window.command("Anteroom: Change Settings…");
  await reviewer.picture("settings");
  await window.pick("jev.mode");
  await window.pick("enforce");
  await window.answerDialog("Enforce");
  await window.notification("jev.mode is now enforce").waitFor();
  await window.command("Notifications: Clear All Notifications");

  jev.reply({ status: 503 });
  await prompt("Add a tax rate of a fifth", write("src/tax.ts", "export const TAX = 0.2;\n"));
  await reviewer.openWaiting("Add a tax rate of a fifth");
  await reviewer.see(/503/);
  await reviewer.picture("jev-down");
  await reviewer.seeState("Held for review");
  expect(shop.read("src/tax.ts")).toBeUndefined();

  jev.reply({});
  await reviewer.press("Retry");
  await reviewer.seeState("Committed");
  expect(shop.read("src/tax.ts")).toBe("export const TAX = 0.2;\n");
  await window.notification("Jev committed 1 file").waitFor();
  await reviewer.picture("auto-applied");
  await window.answerNotification("Jev committed 1 file", "Undo");
  await reviewer.seeState("Undone");
  expect(shop.read("src/tax.ts")).toBeUndefined();
});

test("what Jev turns back can be restored, and committing it asks first", async () => {
  jev.reply({ decision: "reject", concern: "scope_violation" });
  await prompt("Add a shipping fee", write("src/shipping.ts", "export const FEE = 499;\n"));
  await window.answerNotification("Jev turned back 1 file", "Open Review");
  await reviewer.seeState("Turned back by Jev");
  await window.command("Notifications: Clear All Notifications");
  await reviewer.picture("turned-back");
  await reviewer.press("Restore");
  await reviewer.press(/^Commit/);
  expect(await window.answerDialog("Cancel")).toContain("Jev rejected the change");
  await expect.poll(() => reviewer.button(/^Commit/).isEnabled()).toBe(true);
  expect(shop.read("src/shipping.ts")).toBeUndefined();
});

test("closing the agent's terminal keeps its work waiting, and Request Changes resumes the agent on it", async () => {
  const closeTerminal = async () => {
    await window.command("Terminal: Kill All Terminals");
    await expect.poll(async () => (await shop.cli("status")).runs).toEqual([]);
    await reviewer.seeStatus("1 waiting");
  };
  await closeTerminal();
  await window.command("Anteroom: Start Guarded Agent");
  await expect.poll(async () => (await window.choices()).at(-1)).toContain("Add a shipping fee");
  await reviewer.picture("waiting-tasks");
  await window.quickInput.locator(".quick-input-box input").press("Escape");

  claude.model.script(shell("sed -i s/499/299/ src/shipping.ts"), endTurn("It is cheaper now."));
  await reviewer.press("Request Changes");
  await window.answer("What should the agent change?", "That fee is too high");
  await window.waitForTerminal("It is cheaper now.");
  await reviewer.picture("resumed");
  claude.model.rethrow();
  expect(claude.model.text).toMatch(/Add a shipping fee.*That fee is too high/s);
  await closeTerminal();
  await reviewer.see("299");
  await reviewer.press("Review Revision 2");
  await reviewer.press("Discard");
  await reviewer.seeStatus("Not guarding");
});

test("the overview and Verify Jev report on the endpoint", async () => {
  await window.command("View: Close All Editors");
  await window.command("Anteroom: Steer Agents…");
  await window.pick("steer.skills");
  await reviewer.picture("steer-agents");
  await window.page.keyboard.press("Enter");
  await window.notification("Steering applies").waitFor();
  await window.command("Notifications: Clear All Notifications");
  await window.command("Anteroom: Show Overview");
  await window.webview.getByText("on; 0 suggested, 0 used").waitFor();
  await window.webview.getByText("enforce, with a key").waitFor();
  await window.webview.getByText(/^\d+ verdicts, 1 failure$/).waitFor();
  await window.webview.getByText(jev.url).waitFor();
  await reviewer.picture("overview");

  jev.reset();
  await window.command("Anteroom: Verify Jev");
  await window.pick("The Built-in Cases");
  await window.page.locator(".tab.active", { hasText: "Verify Jev" }).waitFor();
  const judged = jev.requests.filter(({ body }) => "decision" in body.questions);
  expect(await window.copyActiveEditor()).toContain(`Answered: ${judged.length} changes`);
});

/** Resolves once the calls that a verification makes at a time are all waiting for Jev. */
async function startEndlessVerification() {
  jev.reset();
  jev.reply({ hang: true });
  await window.command("Anteroom: Verify Jev");
  await window.pick("The Built-in Cases");
  await expect.poll(() => jev.requests).toHaveLength(4);
}

test("Verify Jev can be cancelled", async () => {
  await startEndlessVerification();
  await reviewer.picture("verifying");
  await window.answerNotification("Verifying", "Cancel");
  await expect.poll(jev.unanswered).toBe(0);
  expect(jev.requests).toHaveLength(4);
});

test("Disconnect Jev stops a verification, and nothing is sent even once the mode is turned on again", async () => {
  await startEndlessVerification();
  await window.command("Anteroom: Disconnect Jev");
  await window.notification("forgotten your key").waitFor();
  await window.notification("The verification was stopped").waitFor();
  expect(jev.requests).toHaveLength(4);
  await window.command("Notifications: Clear All Notifications");
  expect(await shop.cli("config", "get", "jev.mode")).toBe("off");

  jev.reset();
  await shop.cli("config", "set", "jev.mode", "advise");
  await shop.hold("Add a coupon", "echo coupon > coupon.txt");
  await reviewer.openWaiting("Add a coupon");
  await reviewer.see("Jev was not asked, because there is no API key");
  expect(jev.requests).toEqual([]);
  await shop.discardAll();
  await reviewer.seeStatus("Not guarding");
});

test("the sample review needs no Node, and leaves the workspace alone", async () => {
  const before = snapshot(shop.root, false);
  await window.command("View: Close All Editors");
  await window.command("Anteroom: Open Review");
  await reviewer.see("Nothing waits for review");
  await reviewer.picture("empty");
  await reviewer.press("Open Sample Review");
  await reviewer.see(readFileSync(join(CHECKOUT, "media/sample/request.txt"), "utf8").trim());
  await reviewer.picture("sample");
  await reviewer.press(/^Commit/);
  await window.answerDialog("Commit Anyway");
  await reviewer.seeState("Committed");
  expect(snapshot(shop.root, false)).toEqual(before);
});
