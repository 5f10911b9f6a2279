import { isInGitDirectory, type WorkspacePath } from "../../model/paths";
import { WorkspaceDraft } from "./draft";
import { deniedPath } from "./resolve-path";

/** A draft whose content an agent gets to see, in reads and in refusals, so it has no way into `.git`. */
export class AgentDraft extends WorkspaceDraft {
  override resolve(spelled: string, options?: { link?: boolean }): WorkspacePath {
    const path = super.resolve(spelled, options);
    if (isInGitDirectory(path)) throw deniedPath(spelled, "lies inside .git");
    return path;
  }

  protected override subtree(top: WorkspacePath): WorkspacePath[] {
    const paths = super.subtree(top);
    if (paths.some(isInGitDirectory)) throw deniedPath(top, "holds a git repository");
    return paths;
  }
}
