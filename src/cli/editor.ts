import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { posixWords } from "../agents/quoting";
import { disk } from "../disk/disk";
import { replaceFile, uniqueName } from "../disk/files";
import type { Workspace } from "../engine/workspace";
import { Git } from "../git/git";
import { AnteroomError } from "../model/errors";

const HELP = "# Lines that start with # are left out. An empty message stops the commit.";

/** Lets the user edit some bytes in the editor that git would open. `name` tells the editor their language. */
export function editBytes({ root, store }: Workspace, name: string, draft: Uint8Array): Buffer {
  const file = scratchFile(store.folder, name);
  replaceFile(file, [draft]);
  try {
    const editor = new Git(root).must(["var", "GIT_EDITOR"]);
    const quoted = process.platform === "win32" ? `"${file}"` : posixWords([file]);
    if (spawnSync(`${editor} ${quoted}`, { shell: true, stdio: "inherit" }).status === 0)
      return disk.read(file);
    throw new AnteroomError("failed", `The editor (${editor}) failed, so nothing was changed.`);
  } finally {
    disk.remove(file);
  }
}

/** For typing that could not be used. Returns a sentence that says where it is. */
export function keepTyping({ store }: Workspace, name: string, bytes: Uint8Array): string {
  const file = scratchFile(store.folder, name);
  replaceFile(file, [bytes]);
  return `Your text is kept at ${file}`;
}

export function editMessage(workspace: Workspace, draft: string): string {
  const edited = editBytes(workspace, "COMMIT_EDITMSG", Buffer.from(`${draft}\n\n${HELP}\n`));
  return new Git(workspace.root).must(["-c", "core.commentChar=#", "stripspace", "--strip-comments"], edited);
}

/** The name may be an agent's, and the path goes through a shell. */
function scratchFile(folder: string, name: string): string {
  return join(folder, `${uniqueName()}.${name.replace(/[^\w.-]/g, "_").slice(-100)}`);
}
