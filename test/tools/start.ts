// `npm start`: holds a sample agent's work on a temporary project, prints the review, and opens it in an editor.
import type { ChildProcess, SpawnOptions } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import spawn from "cross-spawn";
import which from "which";
import { removeTree } from "../../src/disk/files";
import { CHECKOUT, type Command, codeServer, MissingTool } from "../support/tools";

const SAMPLE = join(CHECKOUT, "media/sample");
const MACOS_CODE = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";
const HOW_TO_INSTALL = `The sample project was temporary, and has been removed. To use Anteroom in your own editor:
  npm run package
  code --install-extension anteroom.vsix`;
const EDITOR_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "security.workspace.trust.enabled": false,
  "extensions.autoUpdate": false,
  "telemetry.telemetryLevel": "off",
};

const temp = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "anteroom-")));
const [project, stateFolder] = [join(temp, "corner-shop"), join(temp, "state")];
// With this variable, an editor's command line would drive the window whose terminal this is.
const { VSCODE_IPC_HOOK_CLI: remoteWindow, ...inherited } = process.env;
const env = { ...inherited, ANTEROOM_HOME: stateFolder };
const hasScreen = process.platform !== "linux" || Boolean(inherited.DISPLAY || inherited.WAYLAND_DISPLAY);

/** Returns the command's standard output, unless that is inherited. */
function run([program, ...args]: Command, options: SpawnOptions = {}) {
  const result = spawn.sync(program, args, { env, stdio: ["ignore", "pipe", "inherit"], ...options });
  if (result.status !== 0) throw result.error ?? new Error(`${[program, ...args].join(" ")} failed.`);
  return String(result.stdout);
}

function printSampleReview() {
  fs.cpSync(join(SAMPLE, "project"), project, { recursive: true });
  const request = fs.readFileSync(join(SAMPLE, "request.txt"), "utf8").trim();
  const anteroom: Command = [process.execPath, join(CHECKOUT, "dist/cli.js"), "-C", project];
  console.log(`Running a scripted agent on a sample project. It is asked:\n  ${request}\n`);
  const agent = [process.execPath, join(SAMPLE, "agent.mjs")];
  const { id } = JSON.parse(run([...anteroom, "--json", "run", "--intent", request, "--", ...agent]));
  console.log("\nThe project is untouched. This is what waits for review:\n");
  run([...anteroom, "show", id], { stdio: "inherit", env: { ...env, PAGER: "" } });
  console.log();
}

function desktopEditor(): Command | undefined {
  if (!hasScreen || remoteWindow) return undefined;
  const program = which.sync("code", { nothrow: true }) ?? [MACOS_CODE].find(fs.existsSync);
  return program ? [program] : undefined;
}

/** Gives an editor a temporary profile with the extension in it, so that the user's own is left alone. */
function withExtension(editor: Command): Command {
  const [profile, vsix] = [join(temp, "editor"), join(temp, "anteroom.vsix")];
  fs.mkdirSync(join(profile, "User"), { recursive: true });
  fs.writeFileSync(join(profile, "User/settings.json"), JSON.stringify(EDITOR_SETTINGS));
  const command: Command = [
    ...editor,
    `--user-data-dir=${profile}`,
    `--extensions-dir=${join(profile, "extensions")}`,
  ];
  console.log("Packaging the extension…");
  run(["npm", "run", "--silent", "package", "--", "--out", vsix], { cwd: CHECKOUT });
  run([...command, "--install-extension", vsix]);
  fs.writeFileSync(join(stateFolder, ".anteroom-open-review"), project);
  return command;
}

async function openOnDesktop(editor: Command) {
  const [program, ...args] = withExtension(editor);
  console.log("Opening the review in VS Code. Close its window to finish.");
  await untilEnded(spawn(program, [...args, "--new-window", "--wait", project], { env, stdio: "inherit" }));
}

async function openInBrowser(editor: Command) {
  const [program, ...args] = withExtension([...editor, `--config=${join(temp, "code-server.yaml")}`]);
  const password = randomBytes(12).toString("hex");
  const serve = "--bind-addr 127.0.0.1:0 --auth password --disable-telemetry --disable-update-check";
  const server = spawn(program, [...args, ...serve.split(" "), "--disable-workspace-trust", project], {
    // A hashed password of the user's would win over this one.
    env: { ...env, PASSWORD: password, HASHED_PASSWORD: undefined, EXTENSIONS_GALLERY: "{}" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  // It logs errors that are none, which would bury the password.
  let log = "";
  server.stderr?.on("data", (chunk) => {
    log += chunk;
  });
  if (server.stdout) {
    createInterface(server.stdout).on("line", (line) => {
      const url = /HTTP server listening on (\S+)/.exec(line)?.[1];
      if (!url) return;
      console.log(`\nOpen the review at ${url}\nPassword: ${password}\nPress Ctrl-C to finish.`);
      if (hasScreen) showInBrowser(url);
    });
  }
  await untilEnded(server).catch((error) => {
    console.error(log);
    throw error;
  });
}

function showInBrowser(url: string) {
  const opener = { darwin: "open", win32: "explorer" }[process.platform as string] ?? "xdg-open";
  // The address has been printed, so a failure costs nothing.
  spawn(opener, [url], { stdio: "ignore", detached: true })
    .on("error", () => undefined)
    .unref();
}

/** Outlives Ctrl-C, so that the temporary folder is removed after the editor has gone. */
async function untilEnded(editor: ChildProcess) {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => editor.kill());
  const [code] = await once(editor, "exit");
  if (code && !editor.killed) throw new Error(`The editor ended with code ${code}.`);
}

async function openReview() {
  const desktop = desktopEditor();
  try {
    await (desktop ? openOnDesktop(desktop) : openInBrowser(codeServer()));
  } catch (error) {
    if (!(error instanceof MissingTool)) throw error;
    console.log(`Found no editor to open the review in. ${error.message}`);
  }
}

async function main() {
  try {
    printSampleReview();
    if (process.stdin.isTTY && process.stdout.isTTY) await openReview();
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  } finally {
    removeTree(temp);
  }
  console.log(HOW_TO_INSTALL);
}

void main();
