import { join } from "node:path";
import * as z from "zod";
import { readIfPresent } from "../../disk/files";
import { field } from "../../model/loose-json";
import { ADAPTERS } from "../adapters/adapters";
import { parseSettings } from "../adapters/settings";
import type { AgentName } from "../names";
import { callsLauncher } from "./launchers";

/** A setting with which an agent leaves hooks unrun, although they are configured. */
interface Switch {
  /** The first that has the setting wins. */
  files: string[];
  /** The keys that lead to it. */
  setting: string[];
  isOff(value: unknown): boolean;
  /** What to do, up to the file's name. */
  remedy: string;
}

const codexGroupsSchema = z.array(z.object({ hooks: z.array(z.unknown()) })).catch([]);

/** What to tell the user, if one of an agent's own settings keeps it from running Anteroom's hooks in `root`. */
export function whySwitchedOff(agent: AgentName, root: string): string | undefined {
  for (const { files, setting, isOff, remedy } of switchesOf(agent, root)) {
    const file = files.find((file) => valueIn(file, setting) !== undefined);
    if (file && isOff(valueIn(file, setting))) return `Its hooks are off. ${remedy} ${file}.`;
  }
  return undefined;
}

function switchesOf(agent: AgentName, root: string): Switch[] {
  const home = ADAPTERS[agent].folder();
  const layers = (folder: string, ...names: string[]): string[] =>
    names.map((name) => join(root, folder, name));
  const flag = (files: string[], name: string, off: boolean): Switch => ({
    files,
    setting: name.split("."),
    isOff: (value): boolean => value === off,
    remedy: `Take ${name} out of`,
  });
  switch (agent) {
    case "claude": {
      const own = layers(".claude", "settings.local.json", "settings.json");
      return [flag([...own, join(home, "settings.json")], "disableAllHooks", true)];
    }
    case "copilot": {
      const own = layers(".github/copilot", "settings.local.json", "settings.json");
      return [
        flag([...own, join(home, "settings.json"), join(home, "config.json")], "disableAllHooks", true),
      ];
    }
    case "gemini": {
      const files = [...layers(".gemini", "settings.json"), join(home, "settings.json")];
      return [flag(files, "hooksConfig.enabled", false), ...files.map(geminiDisabledList)];
    }
    case "codex": {
      const files = [...layers(".codex", "config.toml"), join(home, "config.toml")];
      const flags = ["features.hooks", "features.codex_hooks"].map((name) => flag(files, name, false));
      return [...flags, ...codexHookStates(home)];
    }
    default:
      return [];
  }
}

function geminiDisabledList(file: string): Switch {
  return {
    files: [file],
    setting: ["hooksConfig", "disabled"],
    isOff: (names): boolean => Array.isArray(names) && names.includes("anteroom"),
    remedy: "Take anteroom out of hooksConfig.disabled in",
  };
}

/** Codex's /hooks turns off single hooks, which it knows by their places in their file. */
function codexHookStates(home: string): Switch[] {
  const file = join(home, "hooks.json");
  return codexGroupsSchema.parse(valueIn(file, ["hooks", "PreToolUse"])).flatMap(({ hooks }, group) =>
    [...hooks.keys()]
      .filter((index) => callsLauncher(JSON.stringify(hooks[index]), "hook"))
      .map((index) => ({
        files: [join(home, "config.toml")],
        setting: ["hooks", "state", `${file}:pre_tool_use:${group}:${index}`, "enabled"],
        isOff: (isEnabled): boolean => isEnabled === false,
        remedy: "Turn them on with /hooks in Codex, which keeps that choice in",
      })),
  );
}

/** Throws if the file is broken, as the agent then runs no hooks either. */
function valueIn(file: string, keys: readonly string[]): unknown {
  return keys.reduce(field, parseSettings(file, new TextDecoder().decode(readIfPresent(file))));
}
