import { disk } from "../disk/disk";
import { exists } from "../disk/files";
import { walk } from "../disk/walk";
import { IgnoreRules } from "../git/ignore-rules";
import { childOf, nameOf, type WorkspacePath } from "../model/paths";

/** Installed packages, by their folder's name and the record that an installer leaves in it. */
const INSTALLED = [
  {
    name: /^node_modules$/,
    records: [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"],
  },
  { name: /env/i, records: ["pyvenv.cfg"] },
];

/**
 * Tells which of an agent's new folders are a tool's output that the workspace has no rule for yet, such as the
 * `node_modules` of a generated app. They count as ignored, or the sources would be lost among their files.
 */
export class GeneratedFolders {
  private readonly rules: IgnoreRules;

  constructor(private readonly root: string) {
    this.rules = IgnoreRules.inFiles(root);
  }

  has(folder: WorkspacePath): boolean {
    const isMeantToStayOut =
      this.rules.ignores(folder, true) || this.ignoresItself(folder) || this.isInstalled(folder);
    return isMeantToStayOut && this.hasSeveralFiles(folder);
  }

  /** The agent may have changed its rules. */
  forget(): void {
    this.rules.forget();
  }

  private ignoresItself(folder: WorkspacePath): boolean {
    const isIgnored = (name: string): boolean => this.rules.ignores(childOf(folder, name), true);
    return (
      exists(`${this.root}/${folder}/.gitignore`) && disk.list(`${this.root}/${folder}`).every(isIgnored)
    );
  }

  private isInstalled(folder: WorkspacePath): boolean {
    return INSTALLED.some(
      ({ name, records }) =>
        name.test(nameOf(folder)) && records.some((record) => exists(`${this.root}/${folder}/${record}`)),
    );
  }

  /** One file is no trouble to review, so no new rule takes it out. */
  private hasSeveralFiles(folder: WorkspacePath): boolean {
    let files = 0;
    for (const [path, stats] of walk(this.root, [folder])) {
      if (!stats.isDirectory() && nameOf(path) !== ".gitignore") files += 1;
      if (files > 1) return true;
    }
    return false;
  }
}
