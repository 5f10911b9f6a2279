// What each agent has that steering chooses among, and where its configuration says so.
import { homedir } from "node:os";
import { join } from "node:path";
import type { AgentName } from "../names";

export const CATEGORIES = {
  reading: "Reading, listing and searching the project's files.",
  editing: "Creating and changing files.",
  shell: "Running commands in a shell.",
  web: "Searching the web and fetching pages.",
  subagents: "Handing parts of a large job to other agents that work in parallel.",
  scheduling: "Scheduling work for later, or to repeat.",
  worktrees: "Working in a separate git worktree.",
};

/** A file, and the keys that lead to a setting in it. */
export type SettingPlace = [file: string, ...keys: string[]];

export interface Abilities {
  tools: Partial<Record<keyof typeof CATEGORIES, string[]>>;
  /** Tables of MCP servers by name. */
  servers: SettingPlace[];
  /** Matches the tools of one server. */
  toolsOf(server: string): string;
  /** The first to have a skill of some name wins. */
  skillFolders: string[];
  /** Whether it also finds skills that are grouped in folders there. */
  nestsSkills?: boolean;
  /** Where a user chooses a model, apart from the command line. */
  model: { variable?: string; settings: SettingPlace[] };
}

/** `own` is the folder with the agent's configuration. */
export function abilitiesOf(agent: AgentName, own: string, root: string): Abilities {
  const skillsIn = (project: string[], home: string[] = []): string[] =>
    [...project.map((name) => join(root, name)), own, ...home.map((name) => join(homedir(), name))].map(
      (folder) => join(folder, "skills"),
    );
  const at = (files: string[], ...keys: string[]): SettingPlace[] => files.map((file) => [file, ...keys]);
  const copilotSkills = skillsIn([".github", ".agents", ".claude"], [".agents"]);
  switch (agent) {
    case "claude": {
      const state = join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json");
      const settings = ["settings.local.json", "settings.json"].map((name) => join(root, ".claude", name));
      return {
        tools: {
          reading: ["Read", "Glob", "Grep"],
          editing: ["Write", "Edit", "NotebookEdit"],
          shell: ["Bash", "PowerShell", "Monitor"],
          web: ["WebFetch", "WebSearch"],
          subagents: ["Agent", "Workflow"],
          scheduling: ["CronCreate", "ScheduleWakeup", "RemoteTrigger"],
          worktrees: ["EnterWorktree"],
        },
        servers: [
          ...at([join(root, ".mcp.json"), state], "mcpServers"),
          [state, "projects", root.replaceAll("\\", "/"), "mcpServers"],
        ],
        toolsOf: (server): string => `mcp__${server.replace(/[^\w-]/g, "_")}__*`,
        skillFolders: skillsIn([".claude"]),
        model: {
          variable: "ANTHROPIC_MODEL",
          settings: at([...settings, join(own, "settings.json")], "model"),
        },
      };
    }
    case "codex": {
      const files = [join(root, ".codex"), own].map((folder) => join(folder, "config.toml"));
      return {
        // Its web search runs on the model's side, where no hook sees it.
        tools: {
          reading: ["view_image"],
          editing: ["apply_patch"],
          shell: ["Bash"],
          subagents: ["spawn_agent"],
        },
        servers: at(files, "mcp_servers"),
        toolsOf: (server): string => `mcp__${server.replace(/\W/g, "_")}__*`,
        skillFolders: skillsIn([".agents", ".codex"], [".agents"]),
        nestsSkills: true,
        model: { settings: at(files, "model") },
      };
    }
    case "gemini": {
      const files = [join(root, ".gemini"), own].map((folder) => join(folder, "settings.json"));
      return {
        tools: {
          reading: ["read_file", "read_many_files", "list_directory", "glob", "grep_search"],
          editing: ["write_file", "replace"],
          shell: ["run_shell_command"],
          web: ["web_fetch", "google_web_search"],
          subagents: ["invoke_agent"],
        },
        servers: at(files, "mcpServers"),
        toolsOf: (server): string => `mcp_${server.replace(/^mcp_/, "").replace(/[^\w.:-]/g, "_")}_*`,
        skillFolders: skillsIn([".agents", ".gemini"], [".agents"]),
        model: { variable: "GEMINI_MODEL", settings: at(files, "model", "name") },
      };
    }
    case "copilot":
      return {
        tools: {
          reading: ["view", "glob", "grep"],
          editing: ["create", "edit", "apply_patch"],
          shell: ["bash", "powershell"],
          web: ["web_fetch", "web_search"],
          subagents: ["task"],
        },
        servers: at([join(root, ".mcp.json"), join(own, "mcp-config.json")], "mcpServers"),
        toolsOf: (server): string => `${server}-*`,
        skillFolders: copilotSkills,
        model: {
          variable: "COPILOT_MODEL",
          settings: at([join(own, "settings.json"), join(own, "config.json")], "model"),
        },
      };
    case "opencode": {
      const files = [root, own].flatMap((folder) =>
        ["json", "jsonc"].map((end) => join(folder, `opencode.${end}`)),
      );
      return {
        tools: {
          reading: ["read", "glob", "grep"],
          editing: ["write", "edit", "apply_patch"],
          shell: ["bash"],
          web: ["webfetch", "websearch"],
          subagents: ["task"],
        },
        servers: at(files, "mcp"),
        toolsOf: (server): string => `${server.replace(/[^\w-]/g, "_")}_*`,
        skillFolders: skillsIn([".opencode", ".claude", ".agents"], [".claude", ".agents"]),
        nestsSkills: true,
        model: { settings: at(files, "model") },
      };
    }
    case "vscode":
      return {
        tools: { web: ["fetch_webpage", "github_repo"], subagents: ["runSubagent"] },
        servers: at([join(root, ".vscode", "mcp.json")], "servers"),
        toolsOf: (server): string => `mcp_${server}_*`,
        skillFolders: copilotSkills,
        model: { settings: [] },
      };
    case "cursor":
      // It has no hook at a prompt.
      return {
        tools: {},
        servers: [],
        toolsOf: (server): string => server,
        skillFolders: [],
        model: { settings: [] },
      };
  }
}
