import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Cost } from "../editor/bench/meters";
import { manyFiles, propose } from "../panel/proposal";
import { startStage } from "../panel/stage";
import { StandInHost } from "../panel/stand-in-host";
import { offline } from "../support/offline";
import { CHECKOUT, chromium, codeServer } from "../support/tools";
import { inTurns, median, type Row } from "./measure";

/** Gives the page the bytes of a message, for `MEASURE` to post. */
const hand = (json: string) => `void (window.packed = new TextEncoder().encode(${JSON.stringify(json)}))`;

/** Milliseconds to load the page, and from the review's arrival to the first frame with its list of files. */
const MEASURE = `(async () => {
  const load = performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd;
  const start = performance.now();
  window.postMessage(window.packed, "*");
  await new Promise((listed) =>
    new MutationObserver(() => document.querySelector(".file-header") && listed())
      .observe(document.body, { subtree: true, childList: true }));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return { load, review: performance.now() - start };
})()`;

export async function* panelRows(): AsyncGenerator<Row> {
  const stage = await startStage();
  const firstPaint = (files: number, withLoad: boolean) => {
    const json = JSON.stringify(propose(manyFiles(files)).message);
    return async () => {
      const { page } = await stage.open((opened) => new StandInHost(opened));
      await page.getByRole("heading").waitFor();
      await page.evaluate(hand(json));
      const { load, review } = await page.evaluate<{ load: number; review: number }>(MEASURE);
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

const EDITOR_ROUNDS = 5;

/** Each round starts a new editor, so that every activation is a cold one. */
async function editorRounds(): Promise<Record<"activation" | "pause", Cost>[]> {
  const folder = mkdtempSync(join(tmpdir(), "bench-"));
  const results = join(folder, "results.jsonl");
  const [server, entry] = codeServer();
  const programs = { chromium: chromium(), ...(entry ? {} : { "code-server": server }) };
  const script = join(CHECKOUT, "test/editor/bench/main.ts");
  try {
    const code = await offline(["node", "--import=tsx", script, results, `${EDITOR_ROUNDS}`], programs);
    if (code !== 0) throw new Error(`The editor's rounds ended with exit code ${code}.`);
    return readFileSync(results, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function* extensionRows(): AsyncGenerator<Row> {
  const rounds = await editorRounds();
  for (const [work, figure, target] of [
    ["Loading and activating the extension", "activation", 80],
    ["Extension host's longest pause while reviewing 4,700 files", "pause", 50],
  ] as const) {
    const middle = (clock: keyof Cost) => median(rounds.map((round) => round[figure][clock]));
    yield { work, ours: middle("wallMs"), unit: "ms", target };
    yield { work: "The same, in CPU time of its thread", ours: middle("cpuMs"), unit: "ms", target };
  }
  yield {
    work: "The .vsix",
    ours: statSync(join(CHECKOUT, "anteroom.vsix")).size / 2 ** 20,
    unit: "MB",
    target: 5,
  };
}
