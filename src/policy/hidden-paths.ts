import { join } from "node:path";
import { gitDirectoryOf, topAbove } from "../disk/checkout";
import { disk } from "../disk/disk";
import { pathWithin, realPathSoFar } from "../disk/files";
import { matches, type Stamp, stampOf } from "../disk/stamp";
import { Git } from "../git/git";
import { ancestorsOf, type WorkspacePath } from "../model/paths";
import { hidesFiles, POLICY_PATH, type Policy, withOuterPolicies } from "../model/policy";
import { listSome, printable } from "../model/text";
import { policyMatcher } from "./globs";
import { policyInForce } from "./in-force";

/** By workspace. The policy is read at every look at a review, and git's list of files is long. */
const lastTracked = new Map<string, { globs: string; index: Stamp; paths: WorkspacePath[] }>();

/** The files that the policy keeps from agents. */
export class HiddenPaths {
  readonly isEmpty: boolean;
  /** Whether the policy names a path, even one that it cannot hide. */
  readonly names: (path: WorkspacePath) => boolean;
  private readonly globs: string;
  private trackedPaths: Set<WorkspacePath> | undefined;

  constructor(
    private readonly root: string,
    readonly policy: Policy = policyInForce(root).policy,
  ) {
    const lists = withOuterPolicies(policy).map(({ policy }) => policy.hiddenPaths);
    this.isEmpty = !hidesFiles(policy);
    this.globs = JSON.stringify(lists);
    this.names = this.isEmpty ? (): boolean => false : policyMatcher(policy, "hiddenPaths");
  }

  /** What git tracks is not hidden: the agent's git has it, and would take its absence for a deletion. */
  readonly has = (path: WorkspacePath): boolean => {
    if (path === "" || !this.names(path)) return false;
    this.trackedPaths ??= new Set(this.tracked().flatMap((file) => [file, ...ancestorsOf(file)]));
    return !this.trackedPaths.has(path);
  };

  /** The hidden path that an absolute one names, or leads to. */
  at(absolute: string): WorkspacePath | undefined {
    return [absolute, realPathSoFar(absolute)]
      .flatMap((path) => pathWithin(this.root, path) ?? [])
      .find(this.has);
  }

  /** Changes whenever the answers of `has` do. */
  get version(): string {
    return this.isEmpty ? "" : JSON.stringify([this.globs, this.tracked()]);
  }

  problem(): string | undefined {
    const tracked = this.tracked();
    if (tracked.length === 0) return undefined;
    return `${POLICY_PATH}: "hiddenPaths" names ${printable(listSome(tracked))}, which git tracks, so an agent can read it from git. Take it off the list, or out of git and its history.`;
  }

  private tracked(): WorkspacePath[] {
    const top = this.isEmpty ? undefined : topAbove(this.root);
    if (top === undefined) return [];
    const [last, index] = [lastTracked.get(this.root), disk.stat(join(gitDirectoryOf(top), "index"))];
    if (last?.globs === this.globs && matches(last.index, index)) return last.paths;
    const stamp = stampOf(index);
    const paths = new Git(this.root).paths(["ls-files", "-z", "--recurse-submodules"]).filter(this.names);
    lastTracked.set(this.root, { globs: this.globs, index: stamp, paths });
    return paths;
  }
}
