// A thread that `Surveyors` starts.
import { parentPort } from "node:worker_threads";
import { surveyFolder } from "./survey";
import type { Assignment, Surveyed } from "./surveyors";

parentPort?.on("message", ({ root, folders, port, isOver }: Assignment) => {
  for (const folder of folders) {
    if (Atomics.load(isOver, 0) !== 0) break;
    port.postMessage([folder, surveyFolder(`${root}/${folder}`)] satisfies Surveyed);
  }
});
