import type { Toolset } from "./steps";

const DUMMY_KEY = "dummy-key-for-a-scripted-model";
const PLATFORM = `linux-${process.arch}`;

export interface McpServer {
  command: string;
  args: string[];
}

/** All that differs between agents. */
export interface Profile {
  package: string;
  version: string;
  /** The program, under the installation's node_modules. */
  program: string;
  env(modelUrl: string): Record<string, string>;
  /** Files for the home folder. An object is written as JSON. */
  files(modelUrl: string, servers: Record<string, McpServer>): Record<string, string | object>;
  /** Arguments that run one prompt and ask no questions. */
  headless(prompt: string): string[];
  /** Arguments that open its screen on a first prompt, and ask no questions. */
  interactive(prompt: string): string[];
  /** Finds the working directory in a request, for tools that need absolute paths. */
  workingDirectory?: RegExp;
  tools(absolute: (path: string) => string): Toolset;
}

function mapValues<T>(servers: Record<string, McpServer>, convert: (server: McpServer) => T) {
  return Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, convert(server)]));
}

const claude: Profile = {
  package: "@anthropic-ai/claude-code",
  version: "2.1.358",
  program: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
  env: (modelUrl) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // A suggestion is a request with tools, and would use up a step.
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
    DISABLE_AUTOUPDATER: "1",
  }),
  files: (_modelUrl, mcpServers) => ({
    ".claude.json": {
      hasCompletedOnboarding: true,
      theme: "dark",
      customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
      autoInstallIdeExtension: false,
      hasSeenAutoDefaultNudge: true,
      mcpServers,
    },
    ".claude/settings.json": {
      permissions: {
        defaultMode: "acceptEdits",
        disableAutoMode: "disable",
        allow: ["Bash", ...["anteroom", ...Object.keys(mcpServers)].map((name) => `mcp__${name}`)],
      },
    },
  }),
  headless: (prompt) => ["-p", prompt],
  interactive: (prompt) => [prompt],
  workingDirectory: /Primary working directory: (.+?)(?: \(was .*)?$/gm,
  tools: (absolute) => ({
    read: (path) => ({ name: "Read", input: { file_path: absolute(path) } }),
    write: (path, content) => ({ name: "Write", input: { file_path: absolute(path), content } }),
    replace: (path, old_string, new_string) => ({
      name: "Edit",
      input: { file_path: absolute(path), old_string, new_string },
    }),
    shell: (command) => ({ name: "Bash", input: { command, description: "Run" } }),
    mcp: (server, tool, input) => ({ name: `mcp__${server}__${tool}`, input }),
  }),
};

function applyPatch(...lines: string[]) {
  return { name: "apply_patch", input: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n") };
}

function marked(mark: string, text: string) {
  return text.replace(/\n$/, "").replace(/^/gm, mark);
}

const codex: Profile = {
  package: "@openai/codex",
  version: "0.177.3",
  program: "@openai/codex/bin/codex.js",
  env: () => ({ SCRIPTED_API_KEY: DUMMY_KEY }),
  files: (modelUrl, servers) => ({
    ".codex/config.toml": [
      'model = "gpt-5.5"',
      'model_provider = "scripted"',
      "check_for_update_on_startup = false",
      '[notice.model_migrations]\n"gpt-5.5" = "gpt-6-sol"',
      "[analytics]\nenabled = false",
      "[features]\nplugins = false\napps = false",
      '[model_providers.scripted]\nname = "scripted"\nwire_api = "responses"\nenv_key = "SCRIPTED_API_KEY"',
      `base_url = "${modelUrl}/v1"`,
      ...Object.entries(servers).flatMap(([name, { command, args }]) => [
        `[mcp_servers.${name}]\nrequired = true\ndefault_tools_approval_mode = "approve"`,
        `command = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`,
      ]),
      "",
    ].join("\n"),
  }),
  headless: (prompt) => [
    "exec",
    prompt,
    "-s",
    "workspace-write",
    "--skip-git-repo-check",
    "--dangerously-bypass-hook-trust",
  ],
  interactive: (prompt) => ["-s", "workspace-write", "-a", "never", prompt],
  tools: () => ({
    read: (path) => ({ name: "exec_command", input: { cmd: `cat '${path}'`, login: false } }),
    write: (path, content) => applyPatch(`*** Add File: ${path}`, marked("+", content)),
    replace: (path, before, after) =>
      applyPatch(`*** Update File: ${path}`, "@@", marked("-", before), marked("+", after)),
    shell: (cmd) => ({ name: "exec_command", input: { cmd, login: false, yield_time_ms: 30_000 } }),
    mcp: (server, name, input) => ({ namespace: `mcp__${server}`, name, input }),
  }),
};

const gemini: Profile = {
  package: "@google/gemini-cli",
  version: "0.72.0",
  program: "@google/gemini-cli/bundle/gemini.js",
  env: (modelUrl) => ({
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    GEMINI_API_KEY: DUMMY_KEY,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
  }),
  files: (_modelUrl, mcpServers) => ({
    ".gemini/settings.json": {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      mcpServers,
    },
  }),
  headless: (prompt) => ["-m", "gemini-2.5-pro", "-p", prompt, "--approval-mode", "yolo"],
  interactive: (prompt) => ["-m", "gemini-2.5-pro", "-i", prompt, "--approval-mode", "yolo"],
  tools: () => ({
    read: (file_path) => ({ name: "read_file", input: { file_path } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    replace: (file_path, old_string, new_string) => ({
      name: "replace",
      input: { file_path, instruction: "Edit", old_string, new_string },
    }),
    shell: (command) => ({ name: "run_shell_command", input: { command, description: "Run" } }),
    mcp: (server, tool, input) => ({ name: `mcp_${server}_${tool}`, input }),
  }),
};

const copilot: Profile = {
  package: "@github/copilot",
  version: "1.0.102",
  program: `@github/copilot-${PLATFORM}/copilot`,
  env: (modelUrl) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
    COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
    COPILOT_MODEL: "gpt-4.1",
  }),
  files: (_modelUrl, servers) => ({
    ".copilot/mcp-config.json": {
      mcpServers: mapValues(servers, (server) => ({ type: "local", tools: ["*"], ...server })),
    },
  }),
  headless: (prompt) => ["-p", prompt, "--allow-all-tools"],
  interactive: (prompt) => ["-i", prompt, "--allow-all-tools"],
  workingDirectory: /Current working directory: (.+)/g,
  tools: (absolute) => ({
    read: (path) => ({ name: "view", input: { path: absolute(path) } }),
    write: (path, file_text) => ({ name: "create", input: { path: absolute(path), file_text } }),
    replace: (path, old_str, new_str) => ({
      name: "edit",
      input: { path: absolute(path), old_str, new_str },
    }),
    shell: (command) => ({ name: "bash", input: { command, description: "Run" } }),
    mcp: (server, tool, input) => ({ name: `${server}-${tool}`, input }),
  }),
};

const OPENCODE_PLUGIN = { dependencies: { "@opencode-ai/plugin": "*" } };

const opencode: Profile = {
  package: "opencode-ai",
  version: "1.19.5",
  program: `opencode-${PLATFORM}/bin/opencode`,
  env: () => ({
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  }),
  files: (modelUrl, servers) => ({
    ".config/opencode/opencode.json": {
      $schema: "https://opencode.ai/config.json",
      model: "scripted/model",
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${modelUrl}/v1`, apiKey: DUMMY_KEY },
          models: { model: {}, small: {} },
        },
      },
      mcp: mapValues(servers, ({ command, args }) => ({ type: "local", command: [command, ...args] })),
    },
    // Without these, it tries to install its plugin package at every start.
    ".config/opencode/package.json": OPENCODE_PLUGIN,
    ".config/opencode/package-lock.json": { lockfileVersion: 3, packages: { "": OPENCODE_PLUGIN } },
    ".config/opencode/node_modules/.keep": "",
  }),
  headless: (prompt) => ["run", prompt],
  interactive: (prompt) => ["--prompt", prompt],
  workingDirectory: /Working directory: (.+)/g,
  tools: (absolute) => ({
    read: (path) => ({ name: "read", input: { filePath: absolute(path) } }),
    write: (path, content) => ({ name: "write", input: { filePath: absolute(path), content } }),
    replace: (path, oldString, newString) => ({
      name: "edit",
      input: { filePath: absolute(path), oldString, newString },
    }),
    shell: (command) => ({ name: "bash", input: { command, description: "Run" } }),
    mcp: (server, tool, input) => ({ name: `${server}_${tool}`, input }),
  }),
};

export const PROFILES = { claude, codex, gemini, copilot, opencode };

export type AgentName = keyof typeof PROFILES;
