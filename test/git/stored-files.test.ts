import { expect, test } from "vitest";
import { filesAt } from "../../src/git/stored-files";
import { Project } from "../support/project";

test.each(["sha1", "sha256"])(
  "files are found as a %s commit has them, from a folder inside it",
  (format) => {
    const project = new Project({ "app/same": "1", "app/a b/edited": "2", "app/was-file": "3", top: "4" });
    project.sh(`git init -q --object-format=${format}; git add -A`);
    const commit = project.sh("git commit-tree -m base $(git write-tree)").trim();
    const asked = ["same", "a b/edited", "a b/new", "was-file/inner", "new/file", "top"];
    const now = asked.map((path) => [path, Buffer.from("1")] as const);
    const found = [...(filesAt(project.path("app"), commit, now) ?? [])];
    expect(found.map(([path, bytes]) => `${path} ${bytes}`)).toEqual(["same 1", "a b/edited 2"]);
    expect(filesAt(project.root, "0".repeat(commit.length), now)).toBeUndefined();
  },
);
