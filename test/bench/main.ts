// `npm run bench [GROUP...]` measures each row beside its baseline, and prints a Markdown table.
import { commitRows, releaseRows, scalingRows } from "./commits";
import { diffRows } from "./diffs";
import { extensionRows, panelRows } from "./editor";
import { hookRows } from "./hooks";
import { formatRow } from "./measure";
import { runRows } from "./runs";
import { taskRows } from "./tasks";

const GROUPS = {
  runs: runRows,
  commits: commitRows,
  diffs: diffRows,
  hooks: hookRows,
  scaling: scalingRows,
  release: releaseRows,
  tasks: taskRows,
  panel: panelRows,
  extension: extensionRows,
};

async function main(names: string[]) {
  const unknown = names.find((name) => !(name in GROUPS));
  if (unknown)
    throw new Error(`There is no group "${unknown}". The groups are ${Object.keys(GROUPS).join(", ")}.`);
  console.log("| Work | Anteroom | Baseline | Ratio | Target | |\n| --- | --: | --: | --: | --: | --- |");
  for (const name of names.length > 0 ? names : Object.keys(GROUPS)) {
    for await (const row of GROUPS[name]()) console.log(formatRow(row));
  }
}

// The engine runs from source here, where the bundler has not set this.
Object.assign(globalThis, { ANTEROOM_VERSION: "bench" });
void main(process.argv.slice(2));
