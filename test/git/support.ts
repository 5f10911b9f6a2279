import { onTestFinished, vi } from "vitest";
import { lines } from "../commit/support/trees";
import { type Files, Project } from "../support/project";

/** A repository with a bare remote. The engine in this process uses the project's own git configuration. */
export function repository(files: Files = {}) {
  const project = new Project({ a: lines(), b: lines(), ...files }, { git: true });
  project.sh(
    'git clone -q --bare . ../remote.git && git remote add origin "$PWD/../remote.git" && git fetch -q',
  );
  for (const name of ["HOME", "GIT_CONFIG_NOSYSTEM"]) vi.stubEnv(name, project.env[name]);
  onTestFinished(() => void vi.unstubAllEnvs());
  const git = (args: string) => project.sh(`git ${args}`).trimEnd();
  return {
    project,
    git,
    workspace: project.workspace(),
    subjects: (revision = "HEAD") => git(`log --format=%s ${revision}`).split("\n"),
    /** The refs, HEAD, the index and the files. */
    state: () => ({
      refs: git("for-each-ref refs/heads refs/tags"),
      head: project.read(".git/HEAD"),
      index: git("ls-files --stage"),
      files: project.snapshot({ git: false }),
    }),
  };
}

export const setLine = (file: string, line: number, text: string) => `sed -i '${line}s/.*/${text}/' ${file}`;

export const TWO_COMMITS = `${setLine("a", 1, "one")} && git commit -qam One && mkdir new && echo two > new/file && git add -A && git commit -qm Two`;
