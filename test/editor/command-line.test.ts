import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { commandFrom } from "../../src/extension/worker/typed-command";

test.for([
  "claude",
  "  claude   --resume ",
  `claude "take 50% off; don't ask"`,
  `claude --model="a b" '' 'say "$(hi)"'`,
  "./bin/agent größe",
])("%s is split as a shell would split it", (line) => {
  const words = execFileSync("sh", ["-c", `printf '%s\\0' ${line}`], { encoding: "utf8" });
  expect(commandFrom(line)).toEqual(words.split("\0").slice(0, -1));
});

test.for(["a | b", "a && b", "A=1 b", 'a "$B"', "a *.ts", "a ~/b", "a 'unclosed", "a\\ b", "a # b"])(
  "%s goes whole to a shell",
  (line) => expect(commandFrom(line)).toEqual(["/bin/sh", "-c", line]),
);

test.for([
  [String.raw`C:\tools\claude.exe --resume`, [String.raw`C:\tools\claude.exe`, "--resume"]],
  [String.raw`"C:\Program Files\codex.cmd" "save $5"`, [String.raw`C:\Program Files\codex.cmd`, "save $5"]],
] as const)("on Windows, %s is split, so that the agent is known by its name", ([line, words]) => {
  expect(commandFrom(line, "win32")).toEqual(words);
});

test.for(['a "%TEMP%"', "a %TEMP%", String.raw`a "b\" c"`, String.raw`a \"b c\"`, "a ^& b"])(
  "on Windows, %s goes whole to a shell",
  (line) => expect(commandFrom(line, "win32").at(-1)).toBe(line),
);
