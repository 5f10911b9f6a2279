import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { ISOLATIONS } from "../support/isolations";
import { CLI, Project } from "../support/project";

const AGENT = `
  const fs = require("node:fs");
  process.on("SIGINT", () => console.log("interrupted"));
  process.stdout.on("resize", () => console.log("columns " + process.stdout.columns));
  process.stdin.on("data", (line) => { fs.writeFileSync("typed", line); process.exit(5); });
  console.log("ready", String(process.stdin.isTTY), process.env.TERMINAL);`;

// util-linux's script lends the pseudo-terminal.
describe.runIf(process.platform === "linux" && which.sync("script", { nothrow: true })).each(ISOLATIONS)(
  "the terminal in %s isolation",
  (isolation) => {
    function open(project: Project, command: string) {
      const line = `export TERMINAL=$(tty); echo $$ > ../pid; exec "${process.execPath}" "${CLI}" run --isolation ${isolation} -- ${command}`;
      const child = spawn("script", ["-qfec", line, "/dev/null"], {
        cwd: project.root,
        env: { ...project.env, TERM: "xterm" },
      });
      onTestFinished(() => void child.kill());
      const terminal = { child, output: "", exited: once(child, "close") };
      child.stdout.on("data", (chunk) => {
        terminal.output += chunk;
      });
      return terminal;
    }

    test("gives the agent keys, Ctrl-C and resizes, and ends with a summary in colour", async () => {
      const project = new Project({ "agent.cjs": AGENT });
      const terminal = open(project, `"${process.execPath}" agent.cjs`);
      await expect.poll(() => terminal.output).toMatch(/ready true \S+\s/);
      terminal.child.stdin.write("\u0003");
      await expect.poll(() => terminal.output).toContain("interrupted");
      project.sh(`stty -F ${/ready true (\S+)/.exec(terminal.output)?.[1]} cols 101 rows 30`);
      await expect.poll(() => terminal.output).toContain("columns 101");
      terminal.child.stdin.write("hello\n");

      expect((await terminal.exited)[0]).toBe(5);
      expect(terminal.output.match(/interrupted/g)).toHaveLength(1);
      expect(terminal.output).toContain("\u001b[33mpending");
      expect(project.read("typed")).toBeUndefined();
    });

    test("holds the work of a command that Ctrl-C ends", async () => {
      const project = new Project();
      const terminal = open(project, "sh -c 'echo 1 > a; echo sleeping; exec sleep 600'");
      await expect.poll(() => terminal.output).toContain("sleeping");
      terminal.child.stdin.write("\u0003");
      expect((await terminal.exited)[0]).toBe(130);
      expect(await project.json("list")).toMatchObject([{ state: "pending", exitCode: 130 }]);
    });

    test("passes on an interrupt that is sent to Anteroom alone", async () => {
      const project = new Project({ "agent.cjs": AGENT });
      const terminal = open(project, `"${process.execPath}" agent.cjs`);
      await expect.poll(() => terminal.output).toMatch(/ready true \S+\s/);
      process.kill(Number(project.read("../pid")), "SIGINT");
      await expect.poll(() => terminal.output).toContain("interrupted");
      terminal.child.stdin.write("bye\n");
      expect((await terminal.exited)[0]).toBe(5);
    });

    test("holds the work of a command whose terminal is closed", async () => {
      const project = new Project();
      const terminal = open(project, "sh -c 'echo 1 > a; echo sleeping; exec sleep 600'");
      await expect.poll(() => terminal.output).toContain("sleeping");
      terminal.child.kill("SIGKILL");
      await expect.poll(() => project.json("list")).toMatchObject([{ state: "pending", exitCode: 129 }]);
    });
  },
);
