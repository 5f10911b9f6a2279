import { readGitFile as textOf } from "../git/copy";
import { ancestorsOf, childOf, isAtOrUnder, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import type { Install } from "../model/review";
import { spellCommand } from "../sandbox/launch";
import { isInDependencies } from "../shadow/ignored-files";
import type { StoredTransaction } from "./stored-transaction";

interface Folder {
  has(name: string): boolean;
  textOf(name: string): string;
}

interface Manager {
  manifest: string;
  /** Each lock file, with the command of the tool that writes it. */
  locks: Record<string, string>;
  /** For a project with no lock file. */
  usual(folder: Folder): string | undefined;
  /** The project's own folder of installed packages. */
  installed?: string;
}

const MOST_OFFERED = 5;
const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|templates?)(\/|$)/;

const only = (manifest: string, lock: string, command: string, installed?: string): Manager => ({
  ...{ manifest, installed, locks: { [lock]: command } },
  usual: () => command,
});

const MANAGERS: Manager[] = [
  {
    manifest: "package.json",
    locks: {
      "pnpm-lock.yaml": "pnpm install",
      "yarn.lock": "yarn install",
      "bun.lock": "bun install",
      "bun.lockb": "bun install",
      "package-lock.json": "npm install",
      "npm-shrinkwrap.json": "npm install",
    },
    usual: (folder) =>
      `${/"packageManager"\s*:\s*"(pnpm|yarn|bun)@/.exec(folder.textOf("package.json"))?.[1] ?? "npm"} install`,
    installed: "node_modules",
  },
  {
    manifest: "pyproject.toml",
    locks: { "uv.lock": "uv sync", "poetry.lock": "poetry install", "pdm.lock": "pdm install" },
    usual(folder): string | undefined {
      const text = folder.textOf("pyproject.toml");
      if (/^\[tool\.poetry\b/m.test(text)) return "poetry install";
      // Many have one only for their tools' settings.
      return /^\[project\]/m.test(text) ? `${pipIn(folder)} install -e .` : undefined;
    },
    installed: ".venv",
  },
  only("Pipfile", "Pipfile.lock", "pipenv install", ".venv"),
  only("Cargo.toml", "Cargo.lock", "cargo fetch"),
  only("go.mod", "go.sum", "go mod download"),
  only("Gemfile", "Gemfile.lock", "bundle install"),
  only("composer.json", "composer.lock", "composer install", "vendor"),
  only("mix.exs", "mix.lock", "mix deps.get", "deps"),
  only("pubspec.yaml", "pubspec.lock", "dart pub get"),
  only("Package.swift", "Package.resolved", "swift package resolve"),
  only("Podfile", "Podfile.lock", "pod install", "Pods"),
];

/** What brings the workspace's packages in line with the manifests and lock files that a commit has written. */
export function installsAfter(stored: StoredTransaction): Install[] {
  if (stored.outcome !== "committed") return [];
  const { workspace } = stored;
  const tree = workspace.files();
  const at = (folder: WorkspacePath): Folder => ({
    has: (name) => tree.ifReadable(() => tree.isListed(childOf(folder, name))) === true,
    textOf: (name) => textOf(tree.absolute(childOf(folder, name))),
  });
  const paths = workspace.contents.of(stored).changes.map(({ path }) => path);
  const installs = new Map<string, Install>();
  for (const path of paths) {
    const manager = managerOf(path);
    if (!manager || isInDependencies(path) || SAMPLES.test(parentOf(path))) continue;
    if (!at(parentOf(path)).has(manager.manifest)) continue;
    const folder = projectOf(manager, parentOf(path), at);
    const command = lockedCommand(manager, at(folder)) ?? manager.usual(at(folder));
    const installed = manager.installed && childOf(folder, manager.installed);
    const isIncluded = installed && paths.some((each) => isAtOrUnder(each, installed));
    if (command && !isIncluded) installs.set(`${folder}\0${command}`, { folder, command });
  }
  return [...installs.values()].slice(0, MOST_OFFERED);
}

/** As it is typed in the workspace's root. */
export function spellInstall({ folder, command }: Install): string {
  return folder === "" ? command : `cd ${spellCommand([`./${folder}`])} && ${command}`;
}

function managerOf(path: WorkspacePath): Manager | undefined {
  const name = nameOf(path);
  if (!/^([\w.]+-)?requirements[\w.-]*\.txt$/.test(name))
    return MANAGERS.find(({ manifest, locks }) => name === manifest || Object.hasOwn(locks, name));
  const usual = (folder: Folder): string => `${pipIn(folder)} install -r ${name}`;
  return { manifest: name, locks: {}, usual, installed: ".venv" };
}

/** A package with no lock file of its own is installed from the root of the monorepo that it is in, if any. */
function projectOf(
  manager: Manager,
  own: WorkspacePath,
  at: (folder: WorkspacePath) => Folder,
): WorkspacePath {
  const isRoot = (folder: Folder): boolean =>
    folder.has("pnpm-workspace.yaml") || /"workspaces"|[[.]workspace\]/.test(folder.textOf(manager.manifest));
  const found = [own, ...ancestorsOf(own), ""].find(
    (folder) => lockedCommand(manager, at(folder)) && (folder === own || isRoot(at(folder))),
  );
  return found ?? own;
}

function lockedCommand({ locks }: Manager, folder: Folder): string | undefined {
  return Object.entries(locks).find(([lock]) => folder.has(lock))?.[1];
}

function pipIn(folder: Folder): string {
  const environment = [".venv", "venv", "env"].find((name) => folder.has(`${name}/pyvenv.cfg`));
  if (!environment) return "pip";
  return process.platform === "win32" ? `${environment}\\Scripts\\pip` : `${environment}/bin/pip`;
}
