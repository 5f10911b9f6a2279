// A thread that `FingerprintThreads` starts.
import { parentPort } from "node:worker_threads";
import { type Assignment, fingerprintFolder, type Result } from "./fingerprints";

parentPort?.on("message", ({ root, folders, port, isOver }: Assignment) => {
  for (const folder of folders) {
    if (Atomics.load(isOver, 0) !== 0) break;
    port.postMessage([folder, fingerprintFolder(`${root}/${folder}`)] satisfies Result);
  }
});
