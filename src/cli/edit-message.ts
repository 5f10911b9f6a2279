import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { disk } from "../disk/disk";
import { replaceFile, uniqueName } from "../disk/files";
import type { Workspace } from "../engine/workspace";
import { Git } from "../git/git";
import { AnteroomError } from "../model/errors";

const HELP = "# Lines that start with # are left out. An empty message stops the commit.";

/** Lets the user edit a commit message in the editor that git would open. */
export function editMessage({ root, store }: Workspace, draft: string): string {
  const git = new Git(root);
  const file = join(store.folder, `${uniqueName()}.COMMIT_EDITMSG`);
  replaceFile(file, `${draft}\n\n${HELP}\n`);
  try {
    const { status } = spawnSync(`${git.must(["var", "GIT_EDITOR"])} "${file}"`, {
      shell: true,
      stdio: "inherit",
    });
    if (status !== 0)
      throw new AnteroomError("failed", "The editor failed, so nothing was written. Give --message instead.");
    return git.must(["-c", "core.commentChar=#", "stripspace", "--strip-comments"], disk.read(file));
  } finally {
    disk.remove(file);
  }
}
