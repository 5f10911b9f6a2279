import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { removeTree } from "../../src/disk/files";
import { Workspace } from "../../src/engine/workspace";
import { CLI, DIST } from "../support/built";

const FILES_PER_FOLDER = 25;
const FOLDERS_PER_PACKAGE = 20;

export function sourcePath(index: number) {
  const folder = Math.floor(index / FILES_PER_FOLDER);
  return `packages/p${Math.floor(folder / FOLDERS_PER_PACKAGE)}/m${folder % FOLDERS_PER_PACKAGE}/f${index}.ts`;
}

export function sourceText(seed: number | string, lines = 40) {
  return Array.from(
    { length: lines },
    (_, line) => `export const v${seed}_${line} = compute(${line}, "${seed}");\n`,
  ).join("");
}

/** A generated git repository, with a home and a state folder of its own. */
export class Repository implements Disposable {
  readonly temp = realpathSync(mkdtempSync(join(tmpdir(), "anteroom-bench-")));
  readonly root = join(this.temp, "project");
  readonly env = { PATH: process.env.PATH, HOME: this.temp, ANTEROOM_HOME: join(this.temp, "state") };

  constructor(readonly files: number) {
    writeFileSync(
      join(this.temp, ".gitconfig"),
      "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n",
    );
    this.write(".gitignore", "node_modules/\n");
    for (let index = 0; index < files; index += 1) this.write(sourcePath(index), sourceText(index));
    this.sh("git init -q && git add -A && git commit -qm base && sync");
  }

  write(path: string, content: string) {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), content);
  }

  exec(file: string, args: readonly string[], input?: string | Buffer) {
    return execFileSync(file, args, {
      cwd: this.root,
      env: this.env,
      input,
      stdio: "pipe",
      maxBuffer: 2 ** 30,
    }).toString();
  }

  sh(script: string) {
    return this.exec("sh", ["-e"], script);
  }

  cli(args: readonly string[], input?: string) {
    return JSON.parse(this.exec(process.execPath, [CLI, "--json", ...args], input));
  }

  workspace() {
    return new Workspace(
      this.root,
      { jevAccess: () => undefined, installation: DIST, notify: console.error },
      this.env.ANTEROOM_HOME,
    );
  }

  /** A script that appends a line to some files, spread over the tree. */
  editScript(files: number, mark: number | string) {
    const paths = Array.from({ length: files }, (_, index) =>
      sourcePath(Math.floor((index * this.files) / files)),
    );
    return `for f in ${paths.join(" ")}; do echo "export const added = '${mark}';" >> $f; done`;
  }

  [Symbol.dispose]() {
    removeTree(this.temp);
  }
}
