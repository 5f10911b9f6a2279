import { createHash } from "node:crypto";
import type { Delta } from "../../src/model/change";
import { ABSENT, type FileState } from "../../src/model/file-state";
import { byPath } from "../../src/model/paths";

/** Text or bytes stand for an ordinary file, and null for no file. */
export type Content = string | Uint8Array | FileState | null;

/** Builds deltas over blobs that are kept in memory. */
export class MemoryBlobs {
  private readonly blobs = new Map<string, Uint8Array>();

  readonly read = (blob: string) => {
    const bytes = this.blobs.get(blob);
    if (!bytes) throw new Error(`no blob ${blob}`);
    return bytes;
  };

  readonly write = (bytes: Uint8Array) => {
    const blob = createHash("sha256").update(bytes).digest("hex");
    this.blobs.set(blob, bytes);
    return blob;
  };

  state(content: Content, mode = 0o644): FileState {
    if (content === null) return ABSENT;
    if (typeof content === "object" && "kind" in content) return content;
    const bytes = Buffer.from(content);
    return { kind: "file", blob: this.write(bytes), size: bytes.length, mode };
  }

  deltas(files: Record<string, [before: Content, after: Content]>): Delta[] {
    return Object.entries(files)
      .map(([path, [before, after]]) => ({ path, before: this.state(before), after: this.state(after) }))
      .sort(byPath);
  }
}
