import { homedir } from "node:os";
import { join } from "node:path";
import which from "which";
import { foldersUpToTop } from "../disk/checkout";
import { exists, realPathSoFar } from "../disk/files";
import { readGitFile as textOf } from "../git/copy";

/** pnpm 11 reads the second spelling alone. */
const PREFIXES = ["npm_config_", "pnpm_config_"];
const NAMES_A_STORE = /^\s*(store-dir|storeDir)\s*[=:]/m;

/**
 * pnpm chooses its store by where it can make hard links. In a shadow that is another place than in the
 * workspace, so it would refuse the installed packages, and make a second store among the project's files.
 */
export function pnpmSettings(root: string): Record<string, string> {
  const folders = [root, ...foldersUpToTop(root).slice(1)];
  const inUse = folders.map(installedFrom).find(Boolean);
  const has = (name: string): boolean => folders.some((folder) => exists(join(folder, name)));
  // npm warns of settings that it does not know.
  const mayBeUsed =
    inUse || has("pnpm-lock.yaml") || (!has("package-lock.json") && which.sync("pnpm", { nothrow: true }));
  if (!mayBeUsed) return {};
  const store = inUse ?? (isStoreChosen(folders) ? undefined : defaultStore());
  // A hard link into the store would carry the agent's edit of a package to the workspace's copy of it.
  const settings = { package_import_method: "clone-or-copy", ...(store && { store_dir: store }) };
  return Object.fromEntries(
    PREFIXES.flatMap((prefix) => Object.entries(settings).map(([name, value]) => [prefix + name, value])),
  );
}

/** The record is YAML or, from some versions on, JSON. */
function installedFrom(folder: string): string | undefined {
  const record = textOf(join(folder, "node_modules", ".modules.yaml"));
  return /^\s*"?storeDir"?: ["']?(.+?)[/\\]+v\d+["']?,?\r?$/m.exec(record)?.[1];
}

function isStoreChosen(folders: readonly string[]): boolean {
  const own = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "pnpm");
  const files = [
    ...folders.flatMap((folder) => [join(folder, ".npmrc"), join(folder, "pnpm-workspace.yaml")]),
    ...[join(homedir(), ".npmrc"), join(own, "rc"), join(own, "config.yaml")],
  ];
  return (
    Object.keys(process.env).some((name) => /^p?npm_config_store.dir$/i.test(name)) ||
    files.some((file) => NAMES_A_STORE.test(textOf(realPathSoFar(file))))
  );
}

/** Elsewhere than on Linux, no mount keeps pnpm from finding it. */
function defaultStore(): string | undefined {
  const { PNPM_HOME, XDG_DATA_HOME } = process.env;
  const home = PNPM_HOME || join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "pnpm");
  return process.platform === "linux" ? join(home, "store") : undefined;
}
