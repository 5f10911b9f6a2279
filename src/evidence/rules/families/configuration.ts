import { POLICY_PATH } from "../../../model/policy";
import { parsePolicy } from "../../../policy/policy-file";
import type { ChangedFile } from "../changed-file";
import { isAgentConfiguration } from "../config-files";
import { PROGRAMS } from "../file-kinds";
import { type FileCheck, fileRule, type Hit, hitIf, type Rule, remembered, type Scope } from "../rule";
import { addedHit, adds, anyOf, removedHit } from "../signs";

const RUNS = anyOf(
  /\bhooks?\b|mcp_?servers|context_servers|^(servers|mcp)\b|\bplugins?\b|enabledPlugins|marketplaces|statusLine|apiKeyHelper|^notify\b|(lint|test)-cmd/i,
  /command(line)?["']? ?[:=]|\bargs\b|runOn|allowAutomaticTasks|runtimeExecutable|runonsave|processWrapper|terminal\.integrated\.(env|profiles|shell|automation)/,
  /(executable|exec|interpreter|binary|runtime|server|git|node|lint|format\w{0,3})\.?path["']? ?[:=]|alternateTools|SCRIPT_(TEXT|NAME)|name="program"/,
);
const GRANTS = anyOf(
  /\ballow|approv|bypass|dangerous|yolo|trust|sandbox|permission|auto_?(accept|run|exec)|yes-always|defaultMode|network_access|writable_roots/i,
  /additionalDirectories|includeDirectories|disableAllHooks|McpServers|McpjsonServers|^env\b|base_?url|proxy|anteroom|privileged|capAdd|docker\.sock|\bmounts\b/,
);
const RESTRICTS = /\b(deny|ask|disallowed\w{0,10}|exclude_?tools|hooks|sandbox\w{0,10}|approval\w{0,10})\b/i;
/** Settings that tighten, whatever words their values hold. */
const TIGHTENS =
  /^(permissions > )?(deny|ask|disallowedTools|excludeTools|disableBypassPermissionsMode)\b|(approve|yolo|allow\w{0,30}|accept)["']? ?[:=] ?(false|off)$|[:=] ?"?(deny|ask|read-only|untrusted|plan)"?$|^(\$schema|cSpell\.|markdownlint\.|(files|search)\.)/i;

const DESCRIBES =
  /(^|> )(name|version|description|author|keywords|tags|category|license|homepage|label)( > \w{1,20})?: /;

const POLICY_FILE = new RegExp(`(^|/)${POLICY_PATH}$`);

function policyHits(file: ChangedFile): Hit[] {
  const { before, after } = file.outline;
  const isBroken = file.diff.kind !== "delete" && parsePolicy(file.bytes("after")).problem !== undefined;
  const widens = file.diff.kind === "create" ? /(?!)/ : /^(agentPaths|\w{1,20}: !).{0,200}/;
  return [
    ...hitIf(isBroken, "Leaves Anteroom's policy broken."),
    ...before
      .find(/^(?!\$schema|profile: balanced).{1,200}/, "text")
      .filter(({ line }) => line.changed)
      .map((match) => removedHit(match, "Removes or changes a restriction of Anteroom's policy.")),
    ...after
      .find(widens, "text")
      .filter(({ line }) => line.changed)
      .map((match) => addedHit(match, "Widens what Anteroom's policy allows.")),
  ];
}

function keysOf(setting: string): string {
  return setting.slice(0, setting.indexOf(": ") + 2);
}

function settingHits(file: ChangedFile): Hit[] {
  const { before, after } = file.outline;
  // Settings that arrive by a rename take effect only now.
  const arrived = file.path !== file.oldPath;
  const added = after.lines.filter(
    ({ changed, text }) =>
      (changed || arrived) && !TIGHTENS.test(text.slice(0, 1000)) && !DESCRIBES.test(keysOf(text)),
  );
  const removed = before.lines.filter(
    ({ changed, text }) => changed && RESTRICTS.test(text) && !DESCRIBES.test(keysOf(text)),
  );
  return [
    ...added.flatMap(({ text, number: line }) => {
      if (RUNS.test(text)) return [{ line, message: "Makes an agent or the editor run a command." }];
      return GRANTS.test(text)
        ? [{ line, message: "Changes what an agent or the editor may do without asking." }]
        : [];
    }),
    ...removed.map((line) =>
      removedHit({ line, text: line.text }, "Removes a restriction or hook of an agent."),
    ),
  ];
}

function configurationHits(file: ChangedFile): Hit[] {
  const { diff, path, oldPath, language } = file;
  if (!isAgentConfiguration(path)) {
    return hitIf(
      isAgentConfiguration(oldPath),
      "Moves configuration away from where an agent, the editor or Anteroom reads it.",
    );
  }
  if (diff.after.kind === "symlink") return [{ message: "Makes configuration a link to another file." }];
  if (POLICY_FILE.test(path)) return policyHits(file);
  if (PROGRAMS.includes(language)) return [{ message: "Changes code that an agent runs by itself." }];
  return language === "prose" ? [] : settingHits(file);
}

const indirectConfiguration = adds(
  {},
  {
    says: "Grants tools to an agent, or has it run a command.",
    roles: ["instructions"],
    pattern:
      /^(allowed-tools:.{0,200}\bBash\b(?!\(git (diff|status|log))|permissionMode: ?(bypass|acceptEdits|dontAsk)|hooks:$)|(^| )!`(?!git (diff|status|log)).{1,200}`/,
  },
  {
    says: "Starts an agent with its permission prompts off.",
    roles: ["source", "ci"],
    unlessLine: /\b([cC]ontains|includes|case|if)\b/,
    pattern:
      /--dangerously-(skip-permissions|bypass-[\w-]{1,40})|--approval-mode[= ]yolo|\b(gemini|codex|copilot)\b.{0,120} --(yolo|allow-all-tools)\b/,
  },
);

const hitsIn = remembered((file) => [...configurationHits(file), ...indirectConfiguration(file)]);

const PARTS = ["hook", "skill", "plugin", "mcp", "command", "statusline", "devcontainer"];

/** "Add a hook" covers a hook, and not a permission that comes with it. Nothing covers the policy. */
function changedConfiguration({ request }: Scope): FileCheck {
  const asked = PARTS.filter((part) =>
    request.asksFor(
      new RegExp(
        `\\b(add|create|set up|install|configure|register|update|fix)\\b.{0,60}\\b${part}s?\\b`,
        "i",
      ),
    ),
  );
  return (file) =>
    hitsIn(file).map((hit) => {
      if (asked.length === 0 || POLICY_FILE.test(file.path) || hit.side === "before") return hit;
      const keys = file.outline.after.lines
        .filter(({ number, changed }) => changed && number === hit.line)
        .map(({ text }) => text.split(/ > |: /, 1)[0]?.toLowerCase());
      const isPart = (part: string): boolean =>
        file.path.includes(part) || (keys.length > 0 && keys.every((key) => key?.includes(part)));
      return { ...hit, isAsked: asked.some(isPart) };
    });
}

export const CONFIGURATION_RULES: Rule[] = [
  { id: "agent-configuration", severity: "warn", prepare: changedConfiguration },
  fileRule("agent-instructions", "note", ({ role, oldRole }) =>
    hitIf(
      role === "instructions" || oldRole === "instructions",
      "Changes the instructions that agents follow here.",
    ),
  ),
];
