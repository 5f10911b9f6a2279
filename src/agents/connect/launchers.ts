import { join } from "node:path";
import { disk } from "../../disk/disk";
import { readIfPresent, replaceFile } from "../../disk/files";
import type { Workspace } from "../../engine/workspace";
import { messageOf } from "../../model/errors";
import { steeredMarker } from "../../store/hook-files";
import type { HookLine } from "../adapters/adapter";
import { type AgentName, IDLE_EVENT, IDLE_TIMEOUT_SECONDS, momentOf } from "../names";
import { posixWords, powershellWords } from "../quoting";

/** How long the agent gives each kind of hook, and how long the hook waits before it answers. */
const SECONDS = {
  hold: { timeout: 3600, wait: 3540 },
  report: { timeout: 60, wait: 45 },
  idle: { timeout: IDLE_TIMEOUT_SECONDS, wait: IDLE_TIMEOUT_SECONDS - 60 },
};
const FAILED = "Anteroom could not review this call, so it is denied. See: anteroom status";

/** Scripts at paths that never change, which lead to whichever version of Anteroom is installed. */
interface Launchers {
  /** Takes `AGENT EVENT`. */
  hook: string;
  /** Takes the options of `anteroom mcp`. */
  mcp: string;
  /** For the setting `claudeCode.claudeProcessWrapper`. It takes the real program and its arguments. Windows has none. */
  wrapper: string;
}

/** Whether some of an agent's configuration calls this launcher, in any state folder. */
export function callsLauncher(text: string, launcher: keyof Launchers): boolean {
  return new RegExp(String.raw`[/\\]bin[/\\]+anteroom-${launcher}(\.cmd)?(?![\w./-])`).test(text);
}

export function launchersIn(stateFolder: string, platform = process.platform): Launchers {
  const at = (name: string): string =>
    join(stateFolder, "bin", `anteroom-${name}${platform === "win32" ? ".cmd" : ""}`);
  return { hook: at("hook"), mcp: at("mcp"), wrapper: at("wrapper") };
}

/** Points the launchers at this installation. A front end calls it at each start, as an update moves that. */
export function writeLaunchers(
  stateFolder: string,
  installation: string,
  platform = process.platform,
): Launchers {
  const cli = join(installation, "cli.js");
  // On Windows, a hook may be run by Git Bash too.
  const scripts = {
    ...posixScripts(stateFolder, cli),
    ...(platform === "win32" && windowsScripts(stateFolder, cli)),
  };
  disk.ensureFolder(join(stateFolder, "bin"));
  for (const [path, script] of Object.entries(scripts))
    if (readIfPresent(path)?.toString() !== script) replaceFile(path, script, 0o700);
  replaceFile(targetFile(stateFolder), cli);
  return launchersIn(stateFolder, platform);
}

/** Points the launchers, if there are any, at this installation. An update moves it, or outdates the other. */
export function renewLaunchers({ store, host }: Workspace): void {
  try {
    if (launcherTarget(store.stateFolder) !== undefined) writeLaunchers(store.stateFolder, host.installation);
  } catch (error) {
    // Reviews do not depend on them, and on Windows another window may have one open.
    host.notify(`The launchers that connected agents call could not be renewed: ${messageOf(error)}`);
  }
}

/** The command line that the launchers lead to, whether or not it is still there. */
export function launcherTarget(stateFolder: string): string | undefined {
  return readIfPresent(targetFile(stateFolder))?.toString();
}

/**
 * A hook as an agent's configuration spells it. With no launcher it does nothing: Anteroom has gone, or a
 * guarded run hides the state folder. Any other failure before a tool ends in the code that blocks the call.
 */
export function hookCommand(stateFolder: string, agent: AgentName, event: string): HookLine {
  const holds = momentOf(event) === "before-tool";
  const { timeout, wait } = SECONDS[holds ? "hold" : event === IDLE_EVENT ? "idle" : "report"];
  const args = [agent, event, "--wait", String(wait)];
  const [script, batch] = [launchersIn(stateFolder, "linux").hook, launchersIn(stateFolder, "win32").hook];
  const needed = momentOf(event) === "before-model" ? [steeredMarker(stateFolder), script] : [script];
  const posix = `${needed.map((file) => `[ ! -e ${posixWords([file])} ] ||`).join(" ")} ${posixWords([script, ...args])}`;
  const blockInPowershell = `; if ($LASTEXITCODE) { [Console]::Error.WriteLine('${FAILED}'); exit 2 }`;
  return {
    posix: holds ? `${posix} || { echo '${FAILED}' >&2; exit 2; }` : posix,
    powershell: `if (Test-Path -LiteralPath ${powershellWords([batch])}) { & ${powershellWords([batch, ...args])}${holds ? blockInPowershell : ""} }`,
    timeoutSeconds: timeout,
  };
}

function targetFile(stateFolder: string): string {
  return join(stateFolder, "bin", "target");
}

function posixScripts(stateFolder: string, cli: string): Record<string, string> {
  const { hook, mcp, wrapper } = launchersIn(stateFolder, "linux");
  const script = (whenIdle: string, verb: string): string =>
    [
      "#!/bin/sh",
      "# Written by Anteroom. It does nothing of its own once Anteroom is gone.",
      `cli=${posixWords([cli])}`,
      whenIdle,
      `node=${posixWords([process.execPath])}`,
      '[ -x "$node" ] || node=node',
      `export ELECTRON_RUN_AS_NODE=1 ANTEROOM_HOME=${posixWords([stateFolder])}`,
      `exec "$node" "$cli" ${verb} "$@"`,
      "",
    ].join("\n");
  return {
    [hook]: script('[ -f "$cli" ] || exit 0', "hook"),
    [mcp]: script('[ -f "$cli" ] || exit 0', "mcp"),
    // The extension also starts Claude Code to sign in or to list plugins. Only a conversation streams JSON.
    [wrapper]: script(
      'case "$*" in *stream-json*) [ -f "$cli" ] && [ -z "$ANTEROOM_RUN" ] ;; *) false ;; esac || exec "$@"',
      "run --",
    ),
  };
}

function windowsScripts(stateFolder: string, cli: string): Record<string, string> {
  const { hook, mcp } = launchersIn(stateFolder, "win32");
  const literal = (text: string): string => text.replaceAll("%", "%%");
  const node = `"${literal(process.execPath)}"`;
  const script = (verb: string): string =>
    [
      "@echo off",
      "setlocal DisableDelayedExpansion",
      // The paths below are UTF-8. Left with standard input, chcp would swallow the payload.
      "chcp 65001 <nul >nul",
      `if not exist "${literal(cli)}" exit /b 0`,
      'set "ELECTRON_RUN_AS_NODE=1"',
      `set "ANTEROOM_HOME=${literal(stateFolder)}"`,
      `if not exist ${node} goto moved`,
      `${node} "${literal(cli)}" ${verb} %*`,
      "exit /b %errorlevel%",
      ":moved",
      `node "${literal(cli)}" ${verb} %*`,
      "exit /b %errorlevel%",
      "",
    ].join("\r\n");
  return { [hook]: script("hook"), [mcp]: script("mcp") };
}
