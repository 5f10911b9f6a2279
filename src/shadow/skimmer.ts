import { disk } from "../disk/disk";
import type { WorkspacePath } from "../model/paths";
import type { Entry, Side } from "./entry";
import type { StampIndex } from "./stamp-index";
import { surveyFolder } from "./survey";
import { Surveyors, type Surveys } from "./surveyors";

/** One set of threads serves the whole process. */
const surveyors = new Surveyors();

/** Lets one walk over one side pass by the files of each folder whose fingerprint is as its index has it. */
export class Skimmer implements Disposable {
  private readonly skimmed = new Set<WorkspacePath>();
  private readonly surveys: Surveys | undefined;

  /** Other threads start on the folders `ahead` at once. */
  constructor(
    private readonly root: string,
    private readonly side: Side,
    private readonly index: Pick<StampIndex<Entry>, "folder" | "folders">,
    ahead: readonly WorkspacePath[],
  ) {
    this.surveys = surveyors.start(root, ahead);
  }

  namesToVisit(folder: WorkspacePath): string[] {
    const absolute = `${this.root}/${folder}`;
    const expected = this.index.folder(folder)?.summary[this.side];
    const survey = expected ? (this.surveys?.get(folder) ?? surveyFolder(absolute)) : undefined;
    if (!survey || survey.fingerprint !== expected) return disk.list(absolute);
    this.skimmed.add(folder);
    return survey.others;
  }

  /** The indexed paths in some folders, but for those passed by. Any that the walk has not met are gone. */
  pathsToMeet(isInReach: (folder: WorkspacePath) => boolean): WorkspacePath[] {
    return this.index
      .folders()
      .filter(({ path }) => isInReach(path))
      .flatMap((folder) =>
        this.skimmed.has(folder.path)
          ? folder.landmarks().filter(({ state }) => state.kind !== "file")
          : folder.all(),
      )
      .map(({ path }) => path);
  }

  [Symbol.dispose](): void {
    this.surveys?.[Symbol.dispose]();
  }
}
