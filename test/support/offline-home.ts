import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

/** Relative paths and their contents. An object is written as JSON. */
export type Files = Record<string, string | object>;

export function writeFiles(root: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const isAsGiven = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(root, path), isAsGiven ? content : JSON.stringify(content, null, 2));
  }
}

/** A new folder with this name. It goes when the offline run ends. */
export function makeFolder(files: Files = {}, name = "project") {
  const folder = join(mkdtempSync(join(tmpdir(), "t-")), name);
  mkdirSync(folder);
  writeFiles(folder, files);
  return folder;
}

/** A user's account, which an editor and agents can share. */
export interface Home {
  path: string;
  /** A folder at the front of the PATH. */
  bin: string;
  /** The whole environment of this user's programs. */
  env: Record<string, string>;
}

export function makeHome(): Home {
  const path = makeFolder({ ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n" }, "home");
  const [bin, state, tmp] = [join(path, "bin"), join(path, "../state"), join(path, "../tmp")];
  for (const folder of [bin, tmp]) mkdirSync(folder);
  const env = {
    HOME: path,
    ANTEROOM_HOME: state,
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    TMPDIR: tmp,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
  };
  // A login shell would otherwise get the PATH of /etc/profile.
  writeFiles(path, { ".profile": `export PATH='${env.PATH}'\n` });
  return { path, bin, env };
}
