import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Puts a report into a run's inbox, whole or not at all. Returns its path. */
export function writeReport(inbox: string, event: string, payload: string): string {
  const report = join(inbox, `${process.hrtime.bigint().toString().padStart(20, "0")}-${process.pid}.report`);
  writeFileSync(`${report}.tmp`, `${event}\n${payload}`);
  renameSync(`${report}.tmp`, report);
  return report;
}
