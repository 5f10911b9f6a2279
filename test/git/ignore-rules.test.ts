import { expect, test } from "vitest";
import { findRepository } from "../../src/git/git";
import { IgnoreRules } from "../../src/git/ignore-rules";
import { repository } from "./support";

test("a relative core.excludesFile is read from the top of the repository, as git reads it", () => {
  const { project, git } = repository({ "app/main": "", "my-ignores": "*.tmp\n" });
  git("config core.excludesFile my-ignores");
  expect(git("-C app check-ignore x.tmp")).toBe("x.tmp");
  const root = project.path("app");
  expect(new IgnoreRules(root, findRepository(root)).ignores("x.tmp", false)).toBe(true);
});
