// The part of each adapter that every tool call loads, so it imports no schemas.
import { pathsIn } from "../hook/payload";
import type { AgentName } from "../names";

export type Dialect = "bash" | "powershell";
/** A tool that runs commands is known by their language. */
type ToolKind = "read" | "edit" | Dialect;

interface DeclaredTools {
  /** The adapter has a schema for each of these. */
  kinds: Record<string, ToolKind>;
  /** Matches the tools that come from MCP servers, or that only sound like edits. */
  others: RegExp;
}

/** For an agent that runs commands in the platform's own shell. */
const NATIVE: Dialect = process.platform === "win32" ? "powershell" : "bash";

export const DECLARED_TOOLS: Record<AgentName, DeclaredTools> = {
  claude: {
    kinds: {
      ...{ Read: "read", Write: "edit", Edit: "edit", MultiEdit: "edit", NotebookEdit: "edit" },
      ...{ Bash: "bash", Monitor: "bash", PowerShell: "powershell" },
    },
    others: /^mcp__/,
  },
  codex: { kinds: { view_image: "read", apply_patch: "edit", Bash: NATIVE }, others: /^mcp__/ },
  gemini: {
    kinds: { read_file: "read", write_file: "edit", replace: "edit", run_shell_command: NATIVE },
    others: /^mcp_/,
  },
  copilot: {
    kinds: {
      ...{ view: "read", create: "edit", edit: "edit", apply_patch: "edit" },
      ...{ bash: "bash", powershell: "powershell" },
      ...{ Read: "read", Write: "edit", Edit: "edit", Bash: NATIVE },
    },
    others: /-/,
  },
  vscode: {
    kinds: {
      read_file: "read",
      create_file: "edit",
      replace_string_in_file: "edit",
      multi_replace_string_in_file: "edit",
      apply_patch: "edit",
      insert_edit_into_file: "edit",
      edit_notebook_file: "edit",
      run_in_terminal: NATIVE,
    },
    others: /^(mcp_|anteroom_|create_directory$)/,
  },
  cursor: { kinds: { Write: "edit", Delete: "edit", Shell: NATIVE }, others: /^MCP|anteroom_/i },
  opencode: {
    kinds: { read: "read", write: "edit", edit: "edit", apply_patch: "edit", bash: NATIVE },
    others: /_/,
  },
};

/** An agent's next version may bring an edit tool that no adapter knows. It must not write unreviewed. */
const UNKNOWN_EDIT = /edit|write|create|replace|patch|insert|delete|move|rename/i;

/** Undefined for a tool that neither reads, edits nor runs. */
export function kindOf(agent: AgentName, tool: string, input: unknown): ToolKind | undefined {
  const { kinds, others } = DECLARED_TOOLS[agent];
  if (Object.hasOwn(kinds, tool)) return kinds[tool];
  return !others.test(tool) && UNKNOWN_EDIT.test(tool) && pathsIn(input).length > 0 ? "edit" : undefined;
}

export function isShell(kind: ToolKind | undefined): kind is Dialect {
  return kind === "bash" || kind === "powershell";
}
