import { disk } from "../disk/disk";

const BUFFER_BYTES = 1024 * 1024;

/** The content of a base, end to end in one file. It is never synced, so readers check the hash. */
export class BasePack {
  private writtenBytes: number;
  private readonly buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  private unwrittenBytes = 0;

  constructor(private readonly file: string) {
    this.writtenBytes = disk.stat(file)?.size ?? 0;
  }

  get size(): number {
    return this.writtenBytes + this.unwrittenBytes;
  }

  /** Returns where the bytes start. */
  add(bytes: Uint8Array): number {
    const start = this.size;
    for (let rest = bytes; rest.length > 0; ) {
      if (this.unwrittenBytes === BUFFER_BYTES) this.write();
      const part = rest.subarray(0, BUFFER_BYTES - this.unwrittenBytes);
      this.buffer.set(part, this.unwrittenBytes);
      this.unwrittenBytes += part.length;
      rest = rest.subarray(part.length);
    }
    return start;
  }

  read(start: number, length: number): Iterable<Uint8Array> {
    this.write();
    return disk.stat(this.file) ? disk.chunks(this.file, start, length) : [];
  }

  write(): void {
    if (this.unwrittenBytes > 0) disk.append(this.file, this.buffer.subarray(0, this.unwrittenBytes));
    this.writtenBytes = this.size;
    this.unwrittenBytes = 0;
  }
}
