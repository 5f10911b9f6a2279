// Measures the panel's first paint at 20 and at 5,000 files: `npx tsx test/panel/first-paint.ts`.
import { manyFiles, propose } from "./proposal";
import { startStage } from "./stage";

const ROUNDS = 9;

/** Milliseconds to load the page, and from the review's arrival to the first frame with its list of files. */
const measure = (json: string) => `(async (json) => {
  const load = performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd;
  const start = performance.now();
  window.postMessage(JSON.parse(json), "*");
  await new Promise((listed) =>
    new MutationObserver(() => document.querySelector(".file-header") && listed())
      .observe(document.body, { subtree: true, childList: true }));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return { load, review: performance.now() - start };
})(${JSON.stringify(json)})`;

const median = (values: number[]) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]);

async function main() {
  const stage = await startStage();
  const sizes = [20, 5000].map((files) => ({
    files,
    json: JSON.stringify(propose(manyFiles(files)).message),
    runs: [] as { load: number; review: number }[],
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { json, runs } of sizes) {
      const { page } = await stage.open({ type: "loading" });
      await page.getByRole("heading").waitFor();
      runs.push(await page.evaluate(measure(json)));
      await page.close();
    }
  }
  await stage.stop();
  console.table(
    sizes.map(({ files, runs }) => ({
      files,
      "review to paint, ms": median(runs.map(({ review }) => review)),
      "with page load, ms": median(runs.map(({ load, review }) => load + review)),
    })),
  );
}

void main();
