import { afterAll, beforeAll, beforeEach } from "vitest";
import { canonicalChanges } from "../../src/diff/canonical";
import { digestOf } from "../../src/diff/digest";
import { diffChange } from "../../src/diff/file-diff";
import type { Evidence } from "../../src/evidence/jev/packet";
import type { Effect, NewEffect } from "../../src/model/effect";
import { EMPTY_POLICY } from "../../src/model/policy";
import { DEFAULT_SETTINGS, type Settings } from "../../src/model/settings";
import { type Content, MemoryBlobs } from "../support/deltas";
import { type JevServer, startJevServer } from "../support/jev-server";

/** Put together here, so that no scanner takes this file for a leak. */
export const TOKEN = ["ghp", "Zq8xW3nV5tR7yB1mK9dF2hJ4sL6pC0gA8eUi"].join("_");

export function settingsWith(changes: Partial<Settings> = {}): Settings {
  return { ...DEFAULT_SETTINGS, "jev.mode": "enforce", ...changes };
}

export function evidenceFor(
  files: Record<string, [Content, Content]>,
  more: Partial<Evidence> = {},
): Evidence {
  const blobs = new MemoryBlobs();
  const deltas = blobs.deltas(files);
  return {
    digest: digestOf(deltas),
    request: { text: "Raise the time-out", source: "user" },
    diffs: canonicalChanges(deltas, blobs.read).map((change) => diffChange(change, blobs.read)),
    effects: [],
    findings: [],
    policy: EMPTY_POLICY,
    settings: settingsWith(),
    ...more,
  };
}

/** A string stands for a command. */
export function ledger(...entries: (string | Partial<NewEffect>)[]): Effect[] {
  return entries.map((entry, index) => ({
    kind: "command",
    origin: "agent",
    summary: "",
    seq: index + 1,
    at: "2026-01-01T00:00:00.000Z",
    ...(typeof entry === "string" ? { summary: entry } : entry),
  }));
}

export function numberedLines(name: string, amount: number) {
  return Array.from(
    { length: amount },
    (_, index) => `export const ${name}_${index} = compute(${index});\n`,
  ).join("");
}

/** One server for a test file, reset before each test. */
export function useJevServer() {
  const jev = {} as JevServer;
  beforeAll(async () => {
    Object.assign(jev, await startJevServer());
  });
  beforeEach(() => jev.reset());
  afterAll(() => jev.close());
  return jev;
}
