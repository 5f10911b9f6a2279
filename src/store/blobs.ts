import { join } from "node:path";
import pLimit from "p-limit";
import type { ZodType } from "zod";
import { disk } from "../disk/disk";
import { exists, readIfPresent, syncAll, uniqueName } from "../disk/files";
import { type Content, Hasher, hashBytes, hashFile } from "../disk/read-state";
import { AnteroomError } from "../model/errors";
import type { BlobId, ReadBlob } from "../model/file-state";

/** Content by its SHA-256. A blob takes its name only once it is synced, so a named blob is whole. */
export class Blobs {
  /** Written and readable here, but not yet synced or named. */
  private readonly unflushed = new Map<BlobId, string>();
  private readonly oneAtATime = pLimit(1);

  constructor(readonly folder: string) {}

  has(blob: BlobId): boolean {
    return exists(this.pathOf(blob));
  }

  /** Reads the whole blob. */
  isIntact(blob: BlobId): boolean {
    return this.has(blob) && hashFile(this.pathOf(blob)).blob === blob;
  }

  readonly read: ReadBlob = (blob) => {
    const bytes = readIfPresent(this.pathOf(blob));
    if (!bytes || hashBytes(bytes) !== blob) throw this.damaged(blob);
    return bytes;
  };

  /** Fails at the end, if the bytes were not what the name promises. */
  readonly stream = (blob: BlobId): Iterable<Uint8Array> => {
    if (!this.has(blob)) throw this.damaged(blob);
    return this.checkedChunks(blob);
  };

  copyTo(blob: BlobId, path: string, mode: number): void {
    disk.create(path, this.stream(blob), mode);
  }

  put(bytes: Uint8Array): Content {
    const blob = hashBytes(bytes);
    if (!this.reuse(blob)) this.unflushed.set(blob, this.writeTemporary([bytes]));
    return { blob, size: bytes.length };
  }

  putJson(value: unknown): BlobId {
    return this.put(Buffer.from(JSON.stringify(value))).blob;
  }

  readJson<T>(blob: BlobId, schema: ZodType<T>): T {
    return schema.parse(JSON.parse(new TextDecoder().decode(this.read(blob))));
  }

  readonly putFile = (path: string): Content => this.putChunks(disk.chunks(path));

  putChunks(chunks: Iterable<Uint8Array>): Content {
    const hasher = new Hasher();
    const temporary = this.writeTemporary(hasher.through(chunks));
    const content = hasher.finish();
    if (this.reuse(content.blob)) disk.remove(temporary);
    else this.unflushed.set(content.blob, temporary);
    return content;
  }

  /** Call before publishing anything that names a blob. */
  flush(): Promise<void> {
    return this.oneAtATime(async () => {
      // One that nothing came to name may have been pruned since.
      for (const [blob, temporary] of this.unflushed) if (!exists(temporary)) this.unflushed.delete(blob);
      const batch = [...this.unflushed];
      await syncAll(batch.map(([, temporary]) => temporary));
      for (const [blob, temporary] of batch) {
        disk.rename(temporary, join(this.folder, blob));
        this.unflushed.delete(blob);
      }
      // Even with nothing new: whoever named a blob that is reused here may have died before this.
      await disk.sync(this.folder);
    });
  }

  private writeTemporary(chunks: Iterable<Uint8Array>): string {
    const temporary = join(this.folder, `${uniqueName()}.tmp`);
    try {
      disk.create(temporary, chunks);
    } catch (error) {
      disk.remove(temporary);
      throw error;
    }
    return temporary;
  }

  /** False for a damaged blob too, so that the same content again mends it. */
  private reuse(blob: BlobId): boolean {
    const isIntact = this.isIntact(blob);
    // Pruning spares recent blobs, as a revision that names this one may be on its way.
    if (isIntact) disk.setModified(this.pathOf(blob), Date.now());
    return isIntact;
  }

  private *checkedChunks(blob: BlobId): Generator<Uint8Array> {
    const hasher = new Hasher();
    yield* hasher.through(disk.chunks(this.pathOf(blob)));
    if (hasher.finish().blob !== blob) throw this.damaged(blob);
  }

  private pathOf(blob: BlobId): string {
    return this.unflushed.get(blob) ?? join(this.folder, blob);
  }

  private damaged(blob: BlobId): AnteroomError {
    return new AnteroomError(
      "damaged",
      `Stored content is missing or damaged: ${this.pathOf(blob)}. Discard the transaction, or have the change proposed again.`,
    );
  }
}
