import { spawnSync } from "node:child_process";
import { diffChange } from "../../src/diff/file-diff";
import { MemoryBlobs } from "../support/deltas";
import { inTurns, type Row, timed } from "./measure";
import { Repository, sourceText } from "./repository";

const linesOf = (text: string) => text.split(/(?<=\n)/);
const editEvery = (text: string, step: number) =>
  linesOf(text)
    .map((line, index) => (index % step === step - 1 ? `// edited ${index}\n` : line))
    .join("");

function shuffled(text: string) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed;
  };
  return linesOf(text)
    .map((line) => ({ line, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ line }) => line)
    .join("");
}

function lockFile(bumpEvery: number) {
  const entry = (index: number) => {
    const version = index % bumpEvery === bumpEvery - 1 ? 2 : 1;
    return `"node_modules/p${index}": {\n  "version": "${version}.0.${index % 9}",\n  "integrity": "sha512-${index * 7919}x${version}",\n  "dev": true\n},\n`;
  };
  return Array.from({ length: 10_000 }, (_, index) => entry(index)).join("");
}

export async function* diffRows(): AsyncGenerator<Row> {
  const [short, long, line] = [sourceText("a", 500), sourceText("a", 10_000), "word ".repeat(200_000)];
  const cases = {
    "500 lines with 3 edits": [short, editEvery(short, 160)],
    "10,000 lines with 1% edits": [long, editEvery(long, 100)],
    "10,000 lines rewritten": [long, sourceText("b", 10_000)],
    "10,000 lines shuffled": [long, shuffled(long)],
    "a 50,000-line lock file": [lockFile(Number.POSITIVE_INFINITY), lockFile(10)],
    "a 2 MB line": [`${line}a${line}\n`, `${line}b${line}\n`],
  };
  using repository = new Repository(0);
  for (const [name, [before, after]] of Object.entries(cases)) {
    const blobs = new MemoryBlobs();
    const [delta] = blobs.deltas({ file: [before, after] });
    repository.write("before", before);
    repository.write("after", after);
    const options = { cwd: repository.root, env: repository.env, maxBuffer: 2 ** 28 };
    const [ours, baseline] = await inTurns(
      15,
      () => timed(() => diffChange({ ...delta, kind: "modify" }, blobs.read)),
      () => timed(() => spawnSync("git", ["diff", "--no-index", "before", "after"], options)),
    );
    yield { work: `Diff of ${name}, against \`git diff\``, ours, baseline, unit: "ms", target: 1.5 };
  }
}
