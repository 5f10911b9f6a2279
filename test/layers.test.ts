import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { expect, test } from "vitest";

const SOURCE = resolve(__dirname, "../src");
/** A folder may import itself and those before it. */
const LAYERS =
  "model diff edits disk syntax store git policy commit shadow sandbox evidence reading engine routes agents migration cli extension webview".split(
    " ",
  );

const layerOf = (file: string) => relative(SOURCE, file).split(sep)[0];
const imports = readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
  .filter((name) => /(?<!\.d)\.tsx?$/.test(name))
  .flatMap((name) => {
    const file = join(SOURCE, name);
    const specifiers = readFileSync(file, "utf8").matchAll(
      /^(?:import |export |\} )(?:.* )?from "(.+)";|\bimport\("(.+?)"\)/gm,
    );
    return [...specifiers].map(([statement, plain, lazy]) => {
      const target = plain ?? lazy;
      return {
        name,
        from: layerOf(file),
        target,
        isTypeOnly: statement.startsWith("import type"),
        to: target.startsWith(".") ? layerOf(resolve(dirname(file), target)) : undefined,
      };
    });
  });
const offenders = (breaksRule: (found: (typeof imports)[number]) => boolean) =>
  imports.filter(breaksRule).map(({ name, target }) => `${name} imports ${target}`);

test("every folder of the source has its place in the order", () => {
  expect([...new Set(imports.map(({ from }) => from))].sort()).toEqual(LAYERS.toSorted());
});

test("imports run one way", () => {
  expect(offenders(({ from, to }) => to !== undefined && LAYERS.indexOf(to) > LAYERS.indexOf(from))).toEqual(
    [],
  );
});

test("only the extension imports the editor", () => {
  expect(offenders(({ from, target }) => target === "vscode" && from !== "extension")).toEqual([]);
});

test("the panel imports the model alone, and neither needs Node", () => {
  expect(
    offenders(({ from, to }) => from === "webview" && to !== undefined && to !== from && to !== "model"),
  ).toEqual([]);
  expect(
    offenders(({ from, target }) => ["webview", "model"].includes(from) && target.startsWith("node:")),
  ).toEqual([]);
});

test("the layers that keep the promises reach the file system through one door", () => {
  const guarded = [...LAYERS.slice(0, LAYERS.indexOf("routes") + 1), "migration"].filter(
    (layer) => layer !== "disk",
  );
  const isFileSystem = (target: string) => /^node:fs\b/.test(target);
  expect(
    offenders(
      ({ from, target, isTypeOnly }) => guarded.includes(from) && isFileSystem(target) && !isTypeOnly,
    ),
  ).toEqual([]);
});
