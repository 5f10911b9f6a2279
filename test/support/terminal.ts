import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import which from "which";
import { CLI, type Project } from "./project";

export const hasTerminal = process.platform === "linux" && which.sync("script", { nothrow: true }) !== null;

/** Runs the command line on a terminal, and gives each question that asks for a yes the same answer. */
export async function onTerminal(project: Project, args: string, answer = "", env = {}) {
  const line = `exec "${process.execPath}" "${CLI}" ${args}`;
  const child = spawn("script", ["-qfec", line, "/dev/null"], {
    cwd: project.root,
    env: { ...project.env, ...env },
  });
  onTestFinished(() => void child.kill());
  let [output, answered] = ["", 0];
  child.stdout.on("data", (chunk) => {
    output += chunk;
    for (; answered < output.split("[y/N]").length - 1; answered++) child.stdin.write(`${answer}\n`);
  });
  const [code] = await once(child, "close");
  return { code, wasAsked: answered > 0, output };
}
