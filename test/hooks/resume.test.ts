import { expect, test } from "vitest";
import { resumeCommand, resumedBy } from "../../src/agents/run/command";

const GO_ON = "Continue_with_the_task.";
const words = (line: string) => line.split(" ").map((word) => word.replaceAll("_", " "));

test.for([
  ["claude", "claude --resume S", "claude --resume S -- P"],
  ["claude Fix_it --model opus", "claude --model opus --resume S", "claude --model opus --resume S -- P"],
  ["claude -cp Fix", `claude -p --resume S -- ${GO_ON}`, "claude -p --resume S -- P"],
  [
    "npx @anthropic-ai/claude-code --verbose Fix --add-dir a b --max-turns 3 -r old --fork-session",
    "npx @anthropic-ai/claude-code --verbose --add-dir a b --max-turns 3 --resume S",
  ],
  ["claude --input-format stream-json --output-format=stream-json -p", "claude --resume S"],
  ["claude --bare -- --fix", "claude --bare --resume S"],
  ["codex -m big Fix -i a.png", "codex -m big resume S", "codex -m big resume S -- P"],
  ["codex resume --last --search Fix", "codex --search resume S"],
  [
    "codex -a never exec Fix -s workspace-write --json",
    `codex -a never exec -s workspace-write --json resume S -- ${GO_ON}`,
    "codex -a never exec -s workspace-write --json resume S -- P",
  ],
  ["codex e resume old Fix", `codex exec resume S -- ${GO_ON}`],
  ["gemini -y Fix it", "gemini -y --resume S", "gemini -y --resume S --prompt-interactive=P"],
  ["gemini -p Fix -m pro -r", `gemini -m pro --resume S --prompt=${GO_ON}`],
  ["copilot -i Fix --allow-tool a b", "copilot --allow-tool a b --resume=S"],
  ["copilot -p -_one --yolo", `copilot --yolo --resume=S --prompt=${GO_ON}`],
  ["opencode app --prompt Fix -c", "opencode app --session S", "opencode app --session S --prompt=P"],
  ["opencode run --auto Fix it -m a/b", `opencode run --auto -m a/b --session S -- ${GO_ON}`],
])("%s is resumed by %s", ([original, plain, prompted]) => {
  const resumed = resumeCommand(words(original), { session: "S" });
  expect(resumed).toEqual(words(plain));
  expect(resumedBy(resumed)?.conversation).toEqual({ id: "S" });
  expect(resumedBy(resumeCommand(words(original), {}))?.conversation).toBe("latest");
  if (prompted)
    expect(resumeCommand(words(original), { session: "S", prompt: "P" })).toEqual(words(prompted));
});

test.for([
  ["claude -c", "latest"],
  ["claude --resume=abc -p Go", { id: "abc" }],
  ["claude -r --model opus", "picked"],
  ["claude -p -- --continue", undefined],
  ["codex -c a=1 resume", "picked"],
  ["codex exec resume --last Go", "latest"],
  ["codex fork abc", { id: "abc" }],
  ["codex -m resume Go", undefined],
  ["gemini -r", "latest"],
  ["gemini --resume 5", "picked"],
  ["copilot --session-id abc", { id: "abc" }],
  ["opencode run -s abc Go", { id: "abc" }],
  ["make --continue", undefined],
] as const)("%s goes back to %j", ([line, conversation]) => {
  expect(resumedBy(words(line))?.conversation).toEqual(conversation);
});

test("a command that is no agent cannot be resumed", () => {
  expect(resumeCommand(["make"], { session: "S" })).toBeUndefined();
});
