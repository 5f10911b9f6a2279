import { foldPath } from "../../model/paths";

const AGENT_FOLDERS =
  "claude|codex|gemini|copilot|cursor|opencode|windsurf|codeium|continue|roo|cline|kiro|amazonq|qwen|factory|zed";

/** Each is matched against whole names at the end of a path, and covers what lies under it. */
const CONFIGURATION = [
  String.raw`\.anteroom`,
  // Only named parts of an agent's folder: it also keeps plans, memory and worktrees there.
  String.raw`\.(${AGENT_FOLDERS})/(windsurf/)?(hooks|plugins?|extensions|polic(y|ies)|tools?|settings|mcpservers|\.env|[^/]{1,80}\.(jsonc?|toml|ya?ml))`,
  String.raw`\.codex/rules/[^/]{1,80}\.rules`,
  String.raw`\.config/opencode/(plugins?|tools?|[^/]{1,80}\.jsonc?)`,
  String.raw`\.config/zed/(settings|tasks)\.json`,
  String.raw`\.github/(hooks|copilot/[^/]{1,80}\.json)`,
  String.raw`\.clinerules/hooks|\.claude-plugin|\.claude\.json|\.aider\.conf\.ya?ml|\.roomodes`,
  String.raw`\.?mcp([-_]config|_settings)?\.json|\.?opencode\.jsonc?|claude_desktop_config\.json|managed-settings\.json`,
  "etc/(codex|gemini-cli)",
  String.raw`\.vscode/(settings|tasks|launch)\.json|[^/]{1,200}\.code-workspace|\.?devcontainer\.json`,
  String.raw`(code|code - insiders|code - oss|vscodium|cursor|windsurf|code-server|\.vscode-server/data)/(user|machine)/(profiles/[^/]{1,80}/)?(settings|tasks|keybindings)\.json`,
  String.raw`\.idea/(workspace\.xml|watchertasks\.xml|startup\.xml|runconfigurations|tools)`,
];

const CONFIGURATION_PATH = new RegExp(`(^|/)(${CONFIGURATION.join("|")})(/|$)`);

/** Whether a relative or absolute path holds settings, hooks, plugins or MCP servers of an agent, an editor or Anteroom. */
export function isAgentConfiguration(path: string): boolean {
  return CONFIGURATION_PATH.test(foldPath(path));
}
