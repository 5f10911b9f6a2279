import { basename, dirname, join, relative } from "node:path";
import * as z from "zod";
import { gitDirectoriesOf, topAbove } from "../disk/checkout";
import { disk } from "../disk/disk";
import { replaceDurably } from "../disk/files";
import { readJson } from "../disk/json";
import { DEFAULT_SETTINGS, type SettingKey, type Settings, settingsSchema } from "../model/settings";

const WAY_OUT = "Mend it, or delete it to go back to the default settings.";

/** Commands are the project's, so a repository's worktrees share them. Sending code to Jev is never inherited. */
const SHARED = /^checks\./;

type Chosen = Record<string, unknown>;

/** Holds only what the user has set, so that defaults can improve, and keeps keys that it does not know. */
export class SettingsFile {
  /** `sharedPath` gives the file of the main checkout, for a workspace in a linked worktree. */
  constructor(
    readonly path: string,
    private readonly sharedPath: () => string | undefined = (): undefined => undefined,
  ) {}

  read(): Settings {
    const [own, shared] = [settingsIn(this.path), this.sharedPath()];
    if (shared === undefined) return own;
    const chosen = chosenIn(this.path);
    const inherited = Object.entries(settingsIn(shared)).filter(
      ([key]) => SHARED.test(key) && !(key in chosen),
    );
    return { ...own, ...Object.fromEntries(inherited) };
  }

  /** Undefined puts the default back. */
  async write(key: SettingKey, value: unknown): Promise<void> {
    const shared = SHARED.test(key) ? this.sharedPath() : undefined;
    if (shared !== undefined) await writeIn(shared, key, value);
    await writeIn(this.path, key, shared === undefined ? value : undefined);
  }
}

function settingsIn(path: string): Settings {
  return readJson(path, settingsSchema, WAY_OUT) ?? DEFAULT_SETTINGS;
}

function chosenIn(path: string): Chosen {
  return readJson(path, z.record(z.string(), z.unknown()), WAY_OUT) ?? {};
}

function writeIn(path: string, key: SettingKey, value: unknown): Promise<void> {
  disk.ensureFolder(dirname(path));
  return replaceDurably(path, `${JSON.stringify({ ...chosenIn(path), [key]: value }, null, 2)}\n`);
}

/** For a folder of a linked worktree, the same folder of its repository's main checkout. */
export function inMainCheckout(root: string): string | undefined {
  const top = topAbove(root);
  if (top === undefined) return undefined;
  const { own, common: repository } = gitDirectoriesOf(top);
  if (own === repository) return undefined;
  return join(basename(repository) === ".git" ? dirname(repository) : repository, relative(top, root));
}
