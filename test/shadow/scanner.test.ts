import * as fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { disk } from "../../src/disk/disk";
import { readState } from "../../src/disk/read-state";
import { rawStamp } from "../../src/disk/stamp";
import { BaseIndex } from "../../src/shadow/base";
import { FingerprintThreads, fingerprintFolder } from "../../src/shadow/fingerprints";
import { Scanner, WHOLE_TREE } from "../../src/shadow/scanner";
import { ISOLATIONS } from "../support/isolations";
import { DIST, Project } from "../support/project";

const FILES = ["top", ".gitignore", "a/one", "a/two", "a/b/one", "a/b/.gitignore", "c/one"];

function pathsIn(root: string, folder = ""): string[] {
  return fs.readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder === "" ? entry.name : `${folder}/${entry.name}`;
    return entry.isDirectory() ? [path, ...pathsIn(root, path)] : [path];
  });
}

/** Saves a base for the tree as it is, and opens it as the next run would. */
function baseOf(root: string, slot: string) {
  fs.mkdirSync(slot);
  const base = new BaseIndex(slot);
  for (const path of pathsIn(root)) {
    const workspace = rawStamp(fs.lstatSync(join(root, path)));
    base.set({ path, state: readState(join(root, path)), workspace, shadow: null });
  }
  base.save();
  return new BaseIndex(slot);
}

const scan = (root: string, base: BaseIndex) =>
  [...new Scanner(root, "workspace", base, () => false).scan(WHOLE_TREE, new Map()).keys()].sort();

test("a scan by fingerprints suspects exactly the paths that a look at each one does", () => {
  const project = new Project();
  const place = fc.constantFrom(...FILES, "a", "a/b", "c", "new", "a/new", "a/b/new");
  const step = fc.tuple(fc.constantFrom("write", "remove", "folder", "link", "move"), place, place);
  const look = (root: string) =>
    new Map(
      pathsIn(root).map((path) => {
        const stats = fs.lstatSync(join(root, path));
        return [path, stats.isDirectory() ? "folder" : String(rawStamp(stats))];
      }),
    );
  let round = 0;
  fc.assert(
    fc.property(fc.array(step, { maxLength: 5 }), (steps) => {
      const root = project.path(String(round++));
      for (const path of FILES) {
        fs.mkdirSync(dirname(join(root, path)), { recursive: true });
        fs.writeFileSync(join(root, path), path);
      }
      fs.symlinkSync("one", join(root, "a/link"));
      const [base, before] = [baseOf(root, `${root}.slot`), look(root)];
      for (const [kind, at, other] of steps) {
        const [path, to] = [join(root, at), join(root, other)];
        try {
          if (kind === "write") fs.appendFileSync(path, "more");
          else if (kind === "move") fs.renameSync(path, to);
          else fs.rmSync(path, { recursive: true, force: true });
          if (kind === "folder") fs.mkdirSync(path);
          if (kind === "link") fs.symlinkSync(to, path);
        } catch {
          // Not every step can follow every other.
        }
      }
      const after = look(root);
      const paths = [...new Set([...before.keys(), ...after.keys()])];
      expect(scan(root, base)).toEqual(paths.filter((path) => before.get(path) !== after.get(path)).sort());
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("a scan looks at each unchanged file once, and parses no entry for it", () => {
  const project = new Project({ "a/one": "1", "a/two": "2", "b/one": "3" });
  const base = baseOf(project.root, join(project.temp, "slot"));
  project.write({ "b/one": "changed" });
  using stat = vi.spyOn(disk, "stat");
  using parse = vi.spyOn(JSON, "parse");
  expect(scan(project.root, base)).toEqual(["b/one"]);
  expect(stat.mock.calls.filter(([path]) => path === project.path("a/two"))).toHaveLength(1);
  expect(parse.mock.calls.map(([text]) => /"(\w)\/one"/.exec(text)?.[1])).toEqual(["b"]);
});

test("a folder that is emptied stays empty in the saved base", () => {
  const project = new Project({ "a/one": "1" });
  const slot = join(project.temp, "slot");
  const base = baseOf(project.root, slot);
  base.set({ path: "a/one", state: { kind: "absent" }, workspace: null, shadow: null });
  base.save();
  expect(new BaseIndex(slot).all().map(({ path }) => path)).toEqual(["a"]);
});

const folders = Array.from({ length: 400 }, (_, index) => `f${index}`);
const largeProject = () => new Project(Object.fromEntries(folders.map((name) => [`${name}/file`, name])));

test("threads fingerprint every folder as the scan itself would, afresh for each scan", async () => {
  const project = largeProject();
  const threads = new FingerprintThreads(join(DIST, "fingerprints.js"), 2);
  for (const content of ["first", "the second"]) {
    project.write({ "f7/file": content, [`f9/${content}/file`]: "" });
    using ahead = threads.start(project.root, folders);
    await expect
      .poll(() => folders.map((folder) => ahead.get(folder)))
      .toEqual(folders.map((folder) => fingerprintFolder(project.path(folder))));
  }
});

test.each(ISOLATIONS)("a %s run on a tree large enough for threads misses no change", async (isolation) => {
  const project = largeProject();
  await project.run("true", isolation);
  project.sh("for f in f*/file; do echo user >> $f; done");
  await project.run("test $(grep -l user f*/file | wc -l) = 400", isolation);
  const { changes, code } = await project.run(
    "test $(grep -l user f*/file | wc -l) = 400; for f in f*9/file; do echo agent >> $f; done; rm f98/file",
    isolation,
  );
  expect(code).toBe(0);
  expect(changes.map(({ path }) => path).sort()).toEqual(
    [...folders.filter((name) => name.endsWith("9")), "f98"].map((name) => `${name}/file`).sort(),
  );
});
