import { isAbsolute, join, relative, resolve } from "node:path";
import { disk } from "../../disk/disk";
import { pathWithin, replaceFile, uniqueName } from "../../disk/files";
import { readGitFile } from "../../git/copy";
import { Git, type Repository } from "../../git/git";
import type { Delta } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import { isExecutable } from "../../model/file-state";
import { runToEnd } from "../../sandbox/launch";
import { chooseSandbox, type Sandbox } from "../../sandbox/sandbox";
import { SHADOW_ONLY, Shadow } from "../../shadow/shadow";
import { Slot } from "../../shadow/slot";
import { deltasBetween } from "../content";
import type { StoredTransaction } from "../stored-transaction";
import type { Bench, History } from "./history";

const DEADLINE_MS = 30 * 60_000;
const LINES_SHOWN = 15;

type HookName = "pre-commit" | "commit-msg" | "pre-push";

/** Runs the user's git hooks on a shadow that is as the workspace will be, since they run the agent's code. */
export class Hooks implements Disposable {
  /** Undefined if the user has none of these hooks. */
  static async open(
    stored: StoredTransaction,
    bench: Bench,
    history: History,
    written: readonly Delta[],
    wanted: readonly HookName[],
  ): Promise<Hooks | undefined> {
    const { repository } = bench.git;
    const configured = new Git(repository.top)
      .lines(["config", "--type=path", "--get-all", "core.hooksPath"])
      .at(-2);
    const folder = configured ? resolve(repository.top, configured) : join(repository.commonFolder, "hooks");
    const names = wanted.filter((name) => isRunnable(join(folder, name)));
    if (names.length === 0) return undefined;

    const { store } = stored.workspace;
    const sandbox = await chooseSandbox(store, "auto");
    const slot = Slot.take(store, `try-${sandbox.isolation}`);
    try {
      const parked = stored.task.parkedFolder;
      const shadow = await Shadow.checkout(slot, { sandbox, work: written, parked, withUsersGit: true });
      const hooks = new Hooks(stored, sandbox, shadow, repository, folder, names);
      hooks.stage(bench, history);
      return hooks;
    } catch (error) {
      slot[Symbol.dispose]();
      throw error;
    }
  }

  private readonly top: string;
  private given: readonly Delta[] = [];

  private constructor(
    private readonly stored: StoredTransaction,
    private readonly sandbox: Sandbox,
    private readonly shadow: Shadow,
    private readonly real: Repository,
    private readonly folder: string,
    private readonly names: readonly HookName[],
  ) {
    this.top = resolve(shadow.root, relative(stored.workspace.root, real.top));
  }

  /** Returns what the hook changed. A hook that formats often fails for that very reason, so that comes first. */
  async preCommit(): Promise<Delta[]> {
    const failure = await this.run("pre-commit", []).catch((error: unknown) => error);
    const changed = deltasBetween({ deltas: [...this.given] }, { deltas: this.held() });
    if (failure && changed.length === 0) throw failure;
    return changed;
  }

  /** Returns the message as the hook leaves it. */
  async commitMessage(message: string): Promise<string> {
    const file = join(this.top, ".git", "COMMIT_EDITMSG");
    replaceFile(file, message);
    await this.run("commit-msg", [".git/COMMIT_EDITMSG"]);
    return readGitFile(file) || message;
  }

  /** `lines` are as githooks(5) gives them to this hook. */
  prePush(remote: string, url: string, lines: string, pack: Buffer): Promise<void> {
    // By now a hook may have written the shadow's git directory, so git reads that only inside the guard.
    const [packFile, linesFile] = [".git/landing.pack", ".git/landing.refs"];
    replaceFile(join(this.top, packFile), [pack]);
    replaceFile(join(this.top, linesFile), lines);
    const script = `git unpack-objects -q <${packFile} && exec "$0" "$@" <${linesFile}`;
    return this.run("pre-push", [remote, url], ["sh", "-c", script]);
  }

  [Symbol.dispose](): void {
    this.shadow.slot[Symbol.dispose]();
  }

  /** The whole change is staged on the commit that it begins from. */
  private stage({ git }: Bench, { start, tree, branch }: History): void {
    const mirror = new Git(this.top);
    mirror.must(["index-pack", "--stdin"], git.packOf([tree, ...(start ? [start] : [])]));
    if (branch) mirror.must(["symbolic-ref", "HEAD", branch.ref]);
    if (start) mirror.must(["update-ref", ...(branch ? [] : ["--no-deref"]), "HEAD", start]);
    mirror.must(["read-tree", tree]);
    this.given = this.held();
  }

  private held(): Delta[] {
    this.shadow.scan(SHADOW_ONLY);
    return this.shadow.snapshot().deltas;
  }

  private async run(name: HookName, args: readonly string[], wrapper: readonly string[] = []): Promise<void> {
    if (!this.names.includes(name)) return;
    const { root, host } = this.stored.workspace;
    const inGitFolder = pathWithin(this.real.commonFolder, this.folder);
    const folder =
      inGitFolder === undefined
        ? (pathWithin(this.real.top, this.folder) ?? this.folder)
        : `.git/${inGitFolder}`;
    const hook = isAbsolute(folder) ? join(folder, name) : `./${folder}/${name}`;
    const { exitCode, output } = await runToEnd(this.sandbox, this.shadow, DEADLINE_MS, {
      runId: uniqueName(),
      // A shell starts it, as git's does, so that it needs no first line and works on Windows.
      command: [...(wrapper.length > 0 ? wrapper : ["sh", "-c", '"$0" "$@"']), hook, ...args],
      folder: relative(root, this.real.top),
      env: { GIT_LFS_SKIP_PUSH: "0" },
      installation: host.installation,
      exposed: [],
    });
    this.stored.log([{ kind: "check", origin: "reviewer", summary: `Your ${name} hook`, exitCode }]);
    if (exitCode === 0) return;
    const said = output.trim().split("\n").slice(-LINES_SHOWN).join(" | ");
    throw new AnteroomError(
      "failed",
      `Your ${name} hook failed with exit code ${exitCode}, so nothing was written.${said && ` It said: ${said}`}`,
    );
  }
}

function isRunnable(file: string): boolean {
  const stats = disk.stat(file);
  return (
    stats !== undefined &&
    (stats.isSymbolicLink() || process.platform === "win32" || isExecutable(stats.mode))
  );
}
