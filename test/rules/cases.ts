import { describe, expect, test } from "vitest";
import { edit, findingsIn } from "./support";

/** Diffs by path, without headers: each line starts with `+`, `-` or a space. */
type Case = [name: string, diffs: Record<string, string>, request?: string];
export type Outcomes = Partial<Record<"warn" | "note" | "quiet", Case[]>>;

function findingsOn(files: Record<string, string>, [, diffs, request = ""]: Case) {
  const [project, change]: Record<string, string | null>[] = [{ ...files }, {}];
  for (const [path, diff] of Object.entries(diffs)) [project[path], change[path]] = edit(diff);
  const present = Object.entries(project).filter((entry): entry is [string, string] => entry[1] !== null);
  return findingsIn(Object.fromEntries(present), request, change);
}

/** Declares a test for each case, as a change to a project that has these files. */
export function testRules(files: Record<string, string>, cases: Record<string, Outcomes>) {
  describe.each(Object.entries(cases))("%s", (rule, { warn = [], note = [], quiet = [] }) => {
    const severitiesOf = async (each: Case) =>
      new Set(
        (await findingsOn(files, each)).flatMap((finding) => (finding.rule === rule ? finding.severity : [])),
      );

    test.each(warn)("warns: %s", async (...each) => {
      expect(await severitiesOf(each)).toEqual(new Set(["warn"]));
    });

    test.each(note)("is only a note: %s", async (...each) => {
      expect(await severitiesOf(each)).toEqual(new Set(["note"]));
    });

    test.each(quiet)("is quiet, as are the other warnings: %s", async (...each) => {
      const findings = await findingsOn(files, each);
      expect(findings.filter((finding) => finding.rule === rule || finding.severity !== "note")).toEqual([]);
    });
  });
}
