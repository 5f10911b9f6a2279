import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { vi } from "vitest";
import { type Home, writeFiles } from "../../support/offline-home";
import type { AgentName } from "./profiles";

/** Matches what Claude Code shows once it takes a prompt. */
export const CLAUDE_READY = /accept\s*edits\s*on/;

/** Answers the agent's question about a folder in advance. */
export function trust(name: AgentName, home: Home, folder: string) {
  if (name === "codex")
    appendFileSync(
      join(home.path, ".codex/config.toml"),
      `[projects."${folder}"]\ntrust_level = "trusted"\n`,
    );
  if (name === "copilot") writeFiles(home.path, { ".copilot/config.json": { trustedFolders: [folder] } });
  if (name === "gemini") {
    delete home.env.GEMINI_CLI_TRUST_WORKSPACE;
    writeFiles(home.path, { ".gemini/trustedFolders.json": { [folder]: "TRUST_FOLDER" } });
  }
  if (name !== "claude") return;
  const state = JSON.parse(readFileSync(join(home.path, ".claude.json"), "utf8"));
  const projects = { ...state.projects, [folder]: { hasTrustDialogAccepted: true } };
  writeFiles(home.path, { ".claude.json": { ...state, projects } });
}

/** Runs a shell command line in a pseudo-terminal, through util-linux's `script`. Declare it with `using`. */
export function openTerminal(home: Home, cwd: string, commandLine: string) {
  const child = spawn("script", ["-qfec", `stty cols 160 rows 50; exec ${commandLine}`, "/dev/null"], {
    cwd,
    env: { ...home.env, TERM: "xterm-256color" },
  });
  // A key may be on its way when the command ends.
  child.stdin.on("error", () => {});
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    output += chunk;
  });

  /** Waits for output, from an offset on. Spaces may be drawn as cursor moves, so a string matches without them. */
  const waitFor = (pattern: RegExp | string, from = 0) =>
    vi.waitFor(
      () => {
        const text = stripVTControlCharacters(output.slice(from));
        const found =
          typeof pattern === "string" ? squeeze(text).includes(squeeze(pattern)) : pattern.test(text);
        if (!found) throw new Error(`The terminal does not show ${pattern}:\n${text.slice(-3000)}`);
      },
      { timeout: 60_000 },
    );

  return {
    waitFor,
    exitCode: once(child, "exit").then(() => child.exitCode),
    press: (keys: string) => child.stdin.write(keys),

    /** Types a line. Enter waits for the echo, or it would count as part of a paste. */
    async enter(line: string) {
      const from = output.length;
      child.stdin.write(line);
      await waitFor(line, from);
      child.stdin.write("\r");
    },

    shows: (text: string) => squeeze(stripVTControlCharacters(output)).includes(squeeze(text)),

    /** Presses Enter until it has had its effect. A screen that is busy drops it, or takes it for part of a paste. */
    submit: (isDone: () => boolean) =>
      vi.waitUntil(() => isDone() || void child.stdin.write("\r"), { timeout: 60_000, interval: 1000 }),

    /** Presses Ctrl-C until the command has ended. */
    leave: () =>
      vi.waitUntil(() => child.exitCode !== null || void child.stdin.write("\x03"), {
        timeout: 60_000,
        interval: 300,
      }),

    [Symbol.dispose]: () => void child.kill(),
  };
}

function squeeze(text: string) {
  return text.replace(/\s/g, "");
}
