import assert from "node:assert/strict";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { CHECKOUT } from "../../support/tools";
import { until } from "./until";

const THEMES = {
  light: { label: "Light Modern", className: "vs" },
  dark: { label: "Dark Modern", className: "vs-dark" },
  "high-contrast": { label: "Dark High Contrast", className: "hc-black" },
  "high-contrast-light": { label: "Light High Contrast", className: "hc-light" },
};

type Text = string | RegExp;

/** One window of the editor, used as a person would. Locators wait when acted on; `page` is for the rest. */
export class EditorWindow {
  constructor(readonly page: Page) {}

  /** Waits for the workbench. An extension activates later: wait for something of its own. */
  async ready() {
    await this.page.locator(".monaco-workbench .part.statusbar .statusbar-item").first().waitFor();
    await this.page.waitForFunction(() => performance.getEntriesByName("code/didStartWorkbench").length > 0);
  }

  async reload() {
    await this.page.reload();
    await this.ready();
  }

  close() {
    return this.page.close();
  }

  /** Runs a command by its whole title in the palette, such as "View: Close All Editors". */
  async command(title: string) {
    await this.search(`>${title}`, title);
  }

  async openFile(path: string) {
    const name = path.split("/").at(-1) ?? path;
    await this.search(path, name);
    await this.page.locator(".tab.active", { hasText: name }).first().waitFor();
  }

  /** All the text of the active editor, of which the page holds only the lines in view. */
  async copyActiveEditor() {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.page
      .locator(".editor-group-container.active .view-lines:visible")
      .last()
      .click({ force: true, position: { x: 1, y: 1 } });
    await this.page.keyboard.press("Control+A");
    await this.page.keyboard.press("Control+C");
    return until(async () => (await this.clipboard()) || assert.fail("Nothing was copied."));
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The open quick pick or input box. */
  get quickInput() {
    return this.page.locator(".quick-input-widget:visible");
  }

  /** The labels that the open quick pick shows. */
  async choices() {
    // A row that is used again keeps the detail of its earlier item, hidden.
    const labels = this.quickInput.locator(".monaco-list-row .label-name:visible");
    await labels.first().waitFor();
    return (await labels.allInnerTexts()).map((label) => label.trim());
  }

  /** Clicks the quick pick's item that has exactly this label. */
  async pick(label: Text) {
    // A pointer that rests on another item raises a tooltip, which can cover this one.
    await this.page.mouse.move(0, 0);
    await this.choice(label).click();
  }

  /** Fills in the input box whose title or prompt has this text, and accepts it. */
  async answer(prompt: Text, value: string) {
    const input = this.quickInput.filter({ hasText: prompt }).locator(".quick-input-box input");
    await input.fill(value);
    await input.press("Enter");
  }

  /** Chooses from the open context menu, which ignores a click in its first moments. */
  async menu(label: string) {
    await this.page.getByRole("menuitem", { name: label }).hover();
    await this.page.keyboard.press("Enter");
  }

  /** A status bar item, by `publisher.extension.itemId`. */
  status(id: string) {
    return this.page.locator(`.statusbar-item[id="${id}"]`);
  }

  get dialog() {
    return this.page.locator(".monaco-dialog-box");
  }

  /** Clicks a button of the modal dialog, and resolves to the dialog's text. */
  async answerDialog(button: Text) {
    const target = this.dialog.getByRole("button", { name: button, exact: true });
    await target.waitFor();
    const text = await this.dialog.innerText();
    await target.click();
    return text;
  }

  /** Answers the question that an editor started with `askForTrust` puts when it opens a folder. */
  async answerTrust(trusted: boolean) {
    await this.answerDialog(trusted ? /^Yes, I trust/ : /^No, I don't trust/);
  }

  /** The notifications on show that have this text. */
  notification(text: Text = "") {
    return this.page.locator(".notification-list-item:visible", { hasText: text });
  }

  async answerNotification(text: Text, button: Text) {
    await this.notification(text).getByRole("button", { name: button, exact: true }).click();
  }

  /** The document of the webview on show. */
  get webview() {
    return this.page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame");
  }

  async newTerminal() {
    await this.command("Terminal: Create New Terminal");
    await this.waitForTerminal(/\$\s*$/);
  }

  /** The rows of the terminal on show, without what has scrolled off. */
  async terminalText() {
    const rows = await this.terminal.locator(".xterm-rows > div").allTextContents();
    return rows
      .map((row) => row.replaceAll("\u00a0", " ").trimEnd())
      .join("\n")
      .trimEnd();
  }

  /** A string matches however the terminal wraps it. */
  async waitForTerminal(expected: Text) {
    const squeeze = (text: string) => text.replace(/\s/g, "");
    await until(async () => {
      const text = await this.terminalText();
      const found =
        typeof expected === "string" ? squeeze(text).includes(squeeze(expected)) : expected.test(text);
      if (!found) throw new Error(`The terminal does not show ${expected}:\n${text}`);
    });
  }

  /** Types a line. Enter waits for the echo, or an agent would take it for part of a paste. */
  async enterInTerminal(line: string) {
    await this.terminal.locator("textarea").focus();
    // The terminal ignores inserted text until it has seen a key go up, and F1 went up in the palette.
    await this.page.keyboard.press("Shift");
    await this.page.keyboard.insertText(line);
    await this.waitForTerminal(line);
    await this.page.keyboard.press("Enter");
  }

  async setTheme(theme: keyof typeof THEMES) {
    const { label, className } = THEMES[theme];
    await this.command("Preferences: Color Theme");
    await this.quickInput.getByPlaceholder(/Color Theme/).fill(label);
    await this.pick(label);
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
  }

  /** Saves test-results/NAME.png, and resolves to its path. */
  async screenshot(name: string) {
    const path = join(CHECKOUT, "test-results", `${name}.png`);
    await this.page.screenshot({ path });
    return path;
  }

  private get terminal() {
    return this.page.locator(".terminal-wrapper.active .xterm:visible").first();
  }

  private choice(label: Text) {
    const name = this.page.locator(".label-name").getByText(label, { exact: true });
    return this.quickInput.locator(".monaco-list-row", { has: name }).first();
  }

  /** The list is a snapshot, so it is opened anew until a command or file that is still loading shows up. */
  private async search(query: string, label: string) {
    await this.page.bringToFront();
    for (let triesLeft = 20; ; triesLeft--) {
      try {
        await this.page.keyboard.press("F1");
        await this.quickInput.locator(".quick-input-box input").fill(query, { timeout: 3000 });
        // In one step, since a webview that takes the focus closes the palette.
        const choose = (row: HTMLElement) => {
          if (!row.checkVisibility()) throw new Error("The palette has closed.");
          row.click();
        };
        return await this.choice(label).evaluate(choose, undefined, { timeout: 3000 });
      } catch (cause) {
        if (triesLeft === 0) throw new Error(`The palette does not offer "${label}".`, { cause });
        if (await this.quickInput.isVisible()) await this.page.keyboard.press("Escape");
      }
    }
  }
}
