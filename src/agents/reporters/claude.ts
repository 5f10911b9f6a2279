import { join } from "node:path";
import * as z from "zod";
import { replaceFile } from "../../disk/files";
import type { AgentEvent, Reporter } from "../../engine/run/reporter";
import { reportCommand } from "./report-command";

const EVENTS = ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop"];
const WRITING_TOOLS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

const toolCallSchema = z.object({
  tool_name: z.string(),
  tool_input: z.object({
    command: z.string().optional().catch(undefined),
    file_path: z.string().optional().catch(undefined),
    notebook_path: z.string().optional().catch(undefined),
  }),
  error: z.string().optional(),
});

export function claudeReporter(installation: string): Reporter {
  return {
    agent: "claude",
    instrument([binary = "", ...args], inbox): ReturnType<Reporter["instrument"]> {
      const hooksFor = (event: string): unknown => [
        {
          hooks: [
            {
              type: "command",
              command: reportCommand(installation, inbox, event, event === "UserPromptSubmit"),
            },
          ],
        },
      ];
      const settings = join(inbox, "settings.json");
      replaceFile(
        settings,
        JSON.stringify({ hooks: Object.fromEntries(EVENTS.map((event) => [event, hooksFor(event)])) }),
      );
      return { command: [binary, "--settings", settings, ...args], env: {} };
    },
    parse,
    tell: (news): string =>
      JSON.stringify({ hookSpecificOutput: { hookEventName: "UserPromptSubmit", additionalContext: news } }),
  };
}

function parse(event: string, payload: unknown): AgentEvent[] {
  if (event === "SessionStart") return [{ kind: "session-start" }];
  if (event === "UserPromptSubmit")
    return [{ kind: "prompt", text: z.object({ prompt: z.string() }).parse(payload).prompt }];
  if (event === "Stop") return [{ kind: "turn-end" }];

  const { tool_name: tool, tool_input: input, error } = toolCallSchema.parse(payload);
  const path = input.file_path ?? input.notebook_path;
  if (tool === "Bash" && input.command !== undefined) {
    const code = error === undefined ? "0" : /^Exit code (\d+)/.exec(error)?.[1];
    return [
      { kind: "command", command: input.command, exitCode: code === undefined ? undefined : Number(code) },
    ];
  }
  if (error !== undefined) return [{ kind: "refusal", summary: `${tool} failed: ${error}` }];
  if (path !== undefined && tool === "Read") return [{ kind: "read", path }];
  return [
    path !== undefined && WRITING_TOOLS.includes(tool)
      ? { kind: "write", path, tool }
      : { kind: "tool", name: tool },
  ];
}
