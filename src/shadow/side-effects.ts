import { join } from "node:path";
import { copyTree, exists, pathWithin, uniqueName } from "../disk/files";
import type { Mirror } from "../git/mirror";
import { bundleNewWork, describeGitChanges, type GitState, readGitState, sameHistory } from "../git/state";
import type { NewEffect } from "../model/effect";
import { LIMITS } from "../model/limits";
import { nameOf, parentOf } from "../model/paths";
import { count } from "../model/text";
import type { LeftOut } from "../store/transaction-files";
import { type Sighting, surveyIgnored } from "./ignored-survey";
import { moveInto } from "./keep";
import type { Obstacle } from "./scanner";
import type { Shadow } from "./shadow";

const UNCARRIED: Partial<Record<Obstacle, string>> = {
  special: "is a socket, pipe or device",
  unreadable: "cannot be read",
  "too-large": `has more than ${count(LIMITS.bytesPerFile, "byte")}`,
};

/** Watches what a run does that no commit will carry: to ignored files, to git, and beside the workspace. */
export class SideEffects {
  /** By summary: the version that it was last said of, and in whose ledger. */
  private readonly said = new Map<string, { version: string | undefined; keptFolder: string }>();
  private readonly gitStates = new Map<Mirror, GitState>();

  constructor(private readonly shadow: Shadow) {}

  /** `keptFolder` takes what would otherwise go with the shadow. With `isLast`, files are moved there. */
  observe(keptFolder: string, isLast: boolean): { effects: NewEffect[]; leftOut: LeftOut } {
    const keep = (file: string, name: string): string =>
      isLast && exists(file) ? ` It is kept at ${moveInto(keptFolder, file, name)}.` : "";
    const { sightings, includable } = surveyIgnored(this.shadow);
    const uncarried = this.uncarried(keep);
    const repositories = this.shadow.newRepositories().map((path) => {
      const kept = keep(`${this.shadow.root}/${path}`, path);
      return `Made a git repository in ${parentOf(path) || "the workspace"} (not applied).${kept}`;
    });
    const news = [
      ...sightings,
      ...repositories.map((summary): Sighting => ({ effect: { kind: "git", origin: "scan", summary } })),
      ...uncarried.map((summary): Sighting => ({ effect: { kind: "gap", origin: "scan", summary } })),
    ].filter((sighting) => this.isNews(sighting, keptFolder));
    const git = this.shadow.mirrors.flatMap((mirror) => this.gitEffects(mirror, keptFolder));
    return {
      effects: [...news.map(({ effect }) => effect), ...git],
      leftOut: { ignored: includable, uncarried },
    };
  }

  /** A thing is said once in a transaction, and in a later one only if it has changed again. */
  private isNews({ effect, version }: Sighting, keptFolder: string): boolean {
    const last = this.said.get(effect.summary);
    if (last && last.version === version) return false;
    this.said.set(effect.summary, { version, keptFolder });
    return last?.keptFolder !== keptFolder;
  }

  private uncarried(keep: (file: string, name: string) => string): string[] {
    const { held, tracked, root } = this.shadow;
    const obstacles = [...held.scanner.obstacles].flatMap(([path, obstacle]) => {
      const why = UNCARRIED[obstacle];
      return why ? [{ path, why, file: obstacle === "special" ? undefined : `${root}/${path}` }] : [];
    });
    const raced = tracked.strays.map((stray) => ({
      ...stray,
      why: "was written while Anteroom was replacing it",
    }));
    const beside = this.shadow.besideRoot().map((stray) => ({ ...stray, why: "lies outside the workspace" }));
    return [...obstacles, ...raced, ...beside].map(
      ({ path, why, file }) =>
        `${path} ${why}, so the agent's version is not in the transaction.${file ? keep(file, nameOf(path)) : ""}`,
    );
  }

  private gitEffects(mirror: Mirror, keptFolder: string): NewEffect[] {
    const { top, baseline } = mirror;
    const [before, after] = [this.gitStates.get(mirror) ?? baseline, readGitState(top)];
    this.gitStates.set(mirror, after);
    const nested = pathWithin(this.shadow.root, top);
    const sentences = describeGitChanges(top, before, after).map(
      (sentence) => `${nested ? `In ${nested}: ` : ""}${sentence} (not applied)`,
    );
    const kept = join(keptFolder, uniqueName());
    const outcome = sameHistory(before, after)
      ? "nothing"
      : bundleNewWork(top, baseline, after, `${kept}.bundle`);
    if (outcome === "bundled") sentences.push(`The agent's commits and stashes are kept in ${kept}.bundle`);
    if (outcome === "failed") {
      copyTree(join(top, ".git"), `${kept}.git`);
      sentences.push(`Git could not bundle the agent's commits, so its git directory is kept in ${kept}.git`);
    }
    return sentences.map((summary) => ({ kind: "git", origin: "scan", summary }));
  }
}
