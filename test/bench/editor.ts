import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { manyFiles, propose } from "../panel/proposal";
import { startStage } from "../panel/stage";
import { CHECKOUT } from "../support/tools";
import { inTurns, type Row } from "./measure";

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

export async function* panelRows(): AsyncGenerator<Row> {
  const stage = await startStage();
  const firstPaint = (files: number, withLoad: boolean) => {
    const json = JSON.stringify(propose(manyFiles(files)).message);
    return async () => {
      const { page } = await stage.open({ type: "loading" });
      await page.getByRole("heading").waitFor();
      const { load, review } = await page.evaluate<{ load: number; review: number }>(measure(json));
      await page.close();
      return review + (withLoad ? load : 0);
    };
  };
  try {
    for (const [work, withLoad] of [
      ["Panel's first paint, 5,000 files and 700,000 lines against 20 files", true],
      ["The same in a panel that is already open", false],
    ] as const) {
      const [ours, baseline] = await inTurns(7, firstPaint(5000, withLoad), firstPaint(20, withLoad));
      yield { work, ours, baseline, unit: "ms", target: 2 };
    }
  } finally {
    await stage.stop();
  }
}

/** The extension-host suite takes these measures as it runs. */
export async function* extensionRows(): AsyncGenerator<Row> {
  const suite = ["tsx", "test/editor/support/main.ts", "extension-host"];
  const output = execFileSync("npx", suite, { cwd: CHECKOUT, encoding: "utf8", stdio: "pipe" });
  const figure = (pattern: RegExp) => Number(pattern.exec(output)?.[1]);
  yield {
    work: "Loading and activating the extension",
    ours: figure(/activation took (\d+)/),
    unit: "ms",
    target: 100,
  };
  yield {
    work: "Extension host's longest pause while reviewing 4,700 files",
    ours: figure(/longest pause was (\d+)/),
    unit: "ms",
    target: 50,
  };
  yield {
    work: "The .vsix",
    ours: statSync(join(CHECKOUT, "anteroom.vsix")).size / 2 ** 20,
    unit: "MB",
    target: 2,
  };
}
