import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { makeFolder } from "../../support/offline-home";
import { CHECKOUT } from "../../support/tools";

const SOURCE = `
const { commands, window, workspace } = require("vscode");
exports.activate = () => {
  const status = window.createStatusBarItem("state");
  status.text = workspace.workspaceFolders.length + " roots, trusted: " + workspace.isTrusted;
  status.show();
  commands.registerCommand(require("./package.json").name + ".ask", async () => {
    const answers = [
      await window.showQuickPick(["Red wine", "Red"]),
      await window.showInputBox({ prompt: "Your name" }),
      await window.showWarningMessage("Sure?", { modal: true }, "Go on"),
      await window.showInformationMessage("Nearly there", "Open"),
    ];
    window.createWebviewPanel("probe", "Probe", 1).webview.html = "<h1>" + answers.join() + "</h1>";
  });
  return { home: process.env.ANTEROOM_HOME };
};`;

/** The folder of a throwaway extension that shows one of each thing that the harness can drive. */
export function makeProbe(name = "probe") {
  const manifest = {
    name,
    publisher: "test",
    version: "1.0.0",
    engines: { vscode: "^1.101.0" },
    main: "main.js",
    activationEvents: ["onStartupFinished"],
    capabilities: { untrustedWorkspaces: { supported: true } },
    contributes: { commands: [{ command: `${name}.ask`, category: "Probe", title: "Ask" }] },
  };
  return makeFolder({ "package.json": manifest, "main.js": SOURCE }, name);
}

export function packageProbe() {
  const cwd = makeProbe();
  const args = "package --no-dependencies --allow-missing-repository --skip-license --out probe.vsix";
  execFileSync(join(CHECKOUT, "node_modules/.bin/vsce"), args.split(" "), { cwd, stdio: "pipe" });
  return join(cwd, "probe.vsix");
}
