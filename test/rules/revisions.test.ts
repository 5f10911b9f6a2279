import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { checkChanges } from "../../src/evidence/rules/check";
import { Excerpt } from "../../src/evidence/rules/excerpt";
import { EMPTY_POLICY } from "../../src/model/policy";
import { firstCases } from "../corpus/cases";
import { MemoryBlobs } from "../support/deltas";
import { type Files, inputOf } from "./support";

const TEST = "it('a', () => {\n  expect(a).toBe(1);\n});\n";
const SKIPPED = "it.skip('b', f);\n";
const LONG = Array.from({ length: 60 }, (_, line) => `step(${line});\n`).join("");

/** Each of these changes what the rules make of another. */
const ENTANGLED: Files[] = [
  { "a.test.js": [`${TEST}${SKIPPED}x();\n`, "x();\n"] },
  { "b.test.js": ["y();\n", `y();\n${TEST}`] },
  { "c.test.js": ["z();\n", `z();\n${SKIPPED}`] },
  { "d.test.js": [TEST, null] },
  { "d.js": ["d();\n", null] },
  { "e.js": [LONG, "\n"] },
  { "f.js": [null, LONG] },
  { Makefile: ["all:\n\tpytest\n", "all:\n"] },
  { ".github/workflows/new.yml": [null, "- run: pytest\n"] },
  { link: [null, { kind: "symlink", target: "up/x" }] },
  { up: [null, { kind: "symlink", target: ".." }] },
];

function setUp(changes: readonly Files[]) {
  const blobs = new MemoryBlobs();
  const input = inputOf([], blobs);
  return { input, diffs: changes.flatMap((files) => inputOf(blobs.deltas(files), blobs).diffs) };
}

test("a revision's findings are the same whatever was checked before it, or at the same time", async () => {
  const others = firstCases.filter((_, index) => index % 7 === 0).map(({ files }) => files);
  const { input, diffs } = setUp([...ENTANGLED, ...others]);
  const revision = fc.record({
    diffs: fc.subarray(diffs),
    agent: fc.constantFrom("claude", "codex"),
    profile: fc.constantFrom("balanced" as const, "paranoid" as const),
    policy: fc.constantFrom(EMPTY_POLICY, {
      ...EMPTY_POLICY,
      protectedPaths: ["*.test.js"],
      agentPaths: { codex: ["/src"] },
    }),
    hardLinked: fc.constantFrom(new Set<string>(), new Set(["e.js"])),
  });
  await fc.assert(
    fc.asyncProperty(fc.tuple(revision, revision), async (pair) => {
      const check = (copy: typeof structuredClone) =>
        Promise.all(pair.map((each) => checkChanges({ ...input, ...each, diffs: copy(each.diffs) })));
      expect(await check((same) => same)).toEqual(await check(structuredClone));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a revision searches only the files that are new in it", async () => {
  const { input, diffs } = setUp([...ENTANGLED, { "new.js": ["old();\n", "fresh();\n"] }]);
  await checkChanges({ ...input, diffs: diffs.slice(0, -1) });
  const view = vi.spyOn(Excerpt.prototype, "view");
  await checkChanges({ ...input, diffs });
  expect(new Set(view.mock.results.flatMap(({ value }) => value.match(/\w+/g)))).toEqual(
    new Set(["old", "fresh"]),
  );
  view.mockRestore();
});
