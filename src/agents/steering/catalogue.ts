// The tools, skills and models that an agent has in a workspace, read afresh for each prompt.

import { basename, dirname, join } from "node:path";
import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { type Menu, ROUTE_DESCRIPTIONS } from "../../evidence/jev/steering";
import { field } from "../../model/loose-json";
import { plainNameSchema, type Settings } from "../../model/settings";
import { type Abilities, abilitiesOf, CATEGORIES, type SettingPlace } from "../adapters/abilities";
import { ADAPTERS } from "../adapters/adapters";
import { orNothing, settingIn, textOf } from "../adapters/settings";
import type { AgentName } from "../names";
import { type Category, matches } from "./turn";

/** Anteroom's staging tools, behind any agent's prefix. */
const OWN_TOOLS = "*anteroom_*";
const DEEPEST_SKILL = 3;
const FRONT_MATTER = /^---[ \t]*\r?\n(.*?)\r?\n---/s;
const CHOOSES_MODEL = /^(-m|--model|--profile|--agent)(=|$)|^(-c|--config=)?model *=/;

const serversSchema = z
  .record(z.string(), z.object({ description: z.string().optional() }).catch({}))
  .catch({});
const skillSchema = z.object({
  name: plainNameSchema.optional().catch(undefined),
  description: z.string().min(1),
  "disable-model-invocation": z.literal(false).optional(),
});

export class Catalogue {
  private readonly abilities: Abilities;

  constructor(
    private readonly agent: AgentName,
    root: string,
    private readonly settings: Settings,
  ) {
    this.abilities = abilitiesOf(agent, ADAPTERS[agent].folder(), root);
  }

  /** For the kinds of steering that are on. With no `args`, the user may have chosen a model in them. */
  menu(args: readonly string[] | undefined): Menu {
    const { settings } = this;
    const allowed = this.allowed();
    const hideable = this.categories().filter(({ tools }) => tools.some((tool) => !matches(allowed, tool)));
    const routes = Object.entries(settings["steer.routes"]).filter(([name]) => this.modelFor(name));
    return {
      categories: settings["steer.tools"]
        ? Object.fromEntries(hideable.map(({ name, description }) => [name, description]))
        : {},
      skills: settings["steer.skills"] ? this.skills() : {},
      routes:
        settings["steer.model"] && args && !this.hasChosenModel(args)
          ? Object.fromEntries(
              routes.map(([name, { description }]) => [
                name,
                description ?? ROUTE_DESCRIPTIONS[name] ?? name,
              ]),
            )
          : {},
    };
  }

  /** A server's tools join a shipped category of its name. One of the user's replaces both. */
  categories(): (Category & { description: string })[] {
    const { tools, servers, toolsOf } = this.abilities;
    const all = new Map<string, { description: string; tools: string[] }>();
    const add = (name: string, description: string, added: readonly string[] = []): void => {
      const { description: first, tools: had = [] } = all.get(name) ?? {};
      const isNew = added.some((tool) => !had.includes(tool));
      if (isNew)
        all.set(name, { description: [first, description].join(" ").trim(), tools: [...had, ...added] });
    };
    for (const [name, description] of Object.entries(CATEGORIES))
      add(name, description, Reflect.get(tools, name));
    for (const [name, { description }] of servers.flatMap((place) =>
      Object.entries(serversSchema.parse(settingAt(place))),
    ))
      add(plainName(name), description ?? `The tools of the MCP server named ${name}.`, [toolsOf(name)]);
    for (const [name, category] of Object.entries(this.settings["steer.categories"])) all.set(name, category);
    return [...all].map(([name, category]) => ({ name, ...category }));
  }

  /** The tools that are never hidden. */
  allowed(): string[] {
    const categories = this.categories();
    return this.settings["steer.alwaysAllow"].flatMap((entry) => {
      if (entry.toLowerCase() === "anteroom") return OWN_TOOLS;
      const named = categories.filter(({ name }) => name.toLowerCase() === entry.toLowerCase());
      return named.length > 0 ? named.flatMap(({ tools }) => tools) : entry;
    });
  }

  modelFor(route: string | null): string | null {
    const model = route && field(this.settings["steer.routes"][route], this.agent);
    return typeof model === "string" ? model : null;
  }

  private hasChosenModel(args: readonly string[]): boolean {
    const { variable = "", settings } = this.abilities.model;
    const chosen = [process.env[variable], ...settings.map(settingAt)];
    return (
      args.some((word) => CHOOSES_MODEL.test(word)) ||
      chosen.some((model) => typeof model === "string" && !/^(|auto.*|default)$/.test(model))
    );
  }

  private skills(): Record<string, string> {
    const found = new Map<string, string>();
    const hints = new Map(Object.entries(this.settings["steer.hints"]));
    const { skillFolders, nestsSkills } = this.abilities;
    for (const file of skillFolders.flatMap((folder) =>
      skillFilesIn(folder, nestsSkills ? DEEPEST_SKILL : 1),
    )) {
      const header = FRONT_MATTER.exec(textOf(file))?.[1];
      const skill = header ? skillSchema.safeParse(fieldsOf(header)).data : undefined;
      const name = skill?.name ?? plainNameSchema.safeParse(basename(dirname(file))).data;
      if (!skill || !name || found.has(name)) continue;
      // The hint comes first, as a long description is cut.
      found.set(name, [hints.get(name), skill.description].join(" ").trim());
    }
    return Object.fromEntries(found);
  }
}

function skillFilesIn(folder: string, depth: number): string[] {
  const names = depth > 0 ? (orNothing(() => disk.list(folder)) ?? []) : [];
  return names.sort().flatMap((name) => {
    if (/^(\.|node_modules$)/.test(name)) return [];
    const file = join(folder, name, "SKILL.md");
    return orNothing(() => disk.stat(file)) ? file : skillFilesIn(join(folder, name), depth - 1);
  });
}

/** Agents take a description with a bare colon in it, although YAML does not. */
function fieldsOf(header: string): unknown {
  const quoted = header.replace(
    /^description: (.*: .*)$/m,
    (_, text) => `description: ${JSON.stringify(text)}`,
  );
  const parse = (text: string): unknown => orNothing(() => parseYaml(text, { logLevel: "error" }));
  return parse(header) ?? parse(quoted);
}

function plainName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_.:-]+/gu, "-").slice(0, 64);
}

function settingAt([file, ...keys]: SettingPlace): unknown {
  return settingIn([file], ...keys);
}
