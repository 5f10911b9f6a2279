// What is done for macOS and Windows, as far as it can be run here.
import { chmodSync, cpSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { disk } from "../../src/disk/disk";
import { syncAll } from "../../src/disk/files";
import { chooseSandbox } from "../../src/sandbox/sandbox";
import { seatbelt } from "../../src/sandbox/seatbelt";
import { relocated } from "../../src/shadow/relocation";
import { Shadow } from "../../src/shadow/shadow";
import { Slot } from "../../src/shadow/slot";
import { Project } from "../support/project";

function pretendToBeMacOS() {
  vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  onTestFinished(() => void vi.restoreAllMocks());
}

const many = (folder: string) =>
  Object.fromEntries(Array.from({ length: 210 }, (_, n) => [`${folder}/${n}`, `${n}`]));

test("on macOS, many files cost one full sync, and one that cannot be synced still fails", async () => {
  const files = many("some files");
  const project = new Project(files);
  const paths = [project.root, ...Object.keys(files).map((path) => project.path(path))];
  pretendToBeMacOS();
  const sync = vi.spyOn(disk, "sync");
  await syncAll(paths);
  expect(sync).toHaveBeenCalledTimes(1);
  await expect(syncAll([project.path("missing"), ...paths.slice(0, 9)])).rejects.toThrow("ENOENT");
});

test("on macOS, a large ignored folder is cloned at once, but for a file that changes meanwhile", async () => {
  const project = new Project({ ".gitignore": "node_modules\n", ...many("node_modules/dep") });
  chmodSync(project.path("node_modules/dep/1"), 0o755);
  const { store } = project.workspace();
  const sandbox = await chooseSandbox(store, "copy");
  await sleep(50);
  pretendToBeMacOS();
  const oneByOne = vi.spyOn(disk, "clone");
  vi.spyOn(disk, "cloneTree").mockImplementation((from, to) => {
    cpSync(from, to, { recursive: true });
    project.write({ "node_modules/dep/0": "changed" });
    return true;
  });
  using slot = Slot.take(store, "copy");
  const { root } = await Shadow.checkout(slot, { sandbox });
  const inShadow = (name: string) => join(root, "node_modules/dep", name);
  expect(["0", "209"].map((name) => readFileSync(inShadow(name), "utf8"))).toEqual(["changed", "209"]);
  expect(statSync(inShadow("1"))).toMatchObject({ mode: 0o100755, nlink: 1 });
  // A time that happens to be a round number is not trusted so soon, and those files are copied too.
  expect(oneByOne.mock.calls.length).toBeLessThan(200);
});

test("Seatbelt's rules allow the shadow after they deny the state, and hold no path themselves", () => {
  const [program, , profile, ...rest] = seatbelt({
    guarded: ['/a/")x', "/a/state"],
    allowed: ["/a/state/tree"],
  }).prefix;
  const paths = Object.fromEntries(rest.map((word) => word.slice(2).split("=")));
  expect(program).toBe("/usr/bin/sandbox-exec");
  expect(profile).not.toContain("/a");
  expect(
    [...profile.matchAll(/\((\w+ \S+) \((\w+) \(param "(\w+)"/g)].map(
      ([, rule, kind, name]) => `${rule} ${kind} ${paths[name]}`,
    ),
  ).toEqual([
    'deny file-write* subpath /a/")x',
    "deny file-write* subpath /a/state",
    "allow file-write* subpath /a/state/tree",
    "deny file-write-unlink literal /a",
    "deny file-write-unlink literal /",
  ]);
});

test.for([
  ["c:\\app\\.venv\\Scripts\\python.exe\r", '"C:\\my state\\app\\.venv\\Scripts\\python.exe"\r'],
  ['"C:\\app\\my env\\python.exe" -E\n\r', '"C:\\my state\\app\\my env\\python.exe" -E\n\r'],
  ["C:\\app2\\python.exe", undefined],
])("a command that pip installed on Windows for %j starts the shadow's Python", ([line, wanted]) => {
  const program = (python) => `MZ#!${"\0".repeat(100_000)}#!${python}\nPK\x03\x04#!script`;
  const file = new Project({ "Scripts/pip.exe": program(line) }).path("Scripts/pip.exe");
  expect(relocated(file, statSync(file), "C:\\app", "C:\\my state\\app")?.toString()).toBe(
    wanted && program(wanted),
  );
});
