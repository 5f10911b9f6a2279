import { join } from "node:path";
import { disk } from "../disk/disk";
import { replaceDurably } from "../disk/files";
import { idSchema } from "../model/id";
import type { Store } from "./store";

/** The transactions that may be `approved`, so that nothing has to read every record to find them. */
export class Approvals {
  private readonly folder: string;

  constructor(store: Store) {
    this.folder = join(store.folder, "approved");
  }

  ids(): string[] {
    return disk.list(this.folder).filter((name) => idSchema.safeParse(name).success);
  }

  /** Before the record is published, so that no approval is ever unlisted. */
  async add(id: string): Promise<void> {
    disk.ensureFolder(this.folder);
    await replaceDurably(join(this.folder, id), "");
  }

  /** The hook has let the agent's call go ahead. */
  release(id: string): void {
    disk.append(join(this.folder, id), "released\n");
  }

  releasedAtMs(id: string): number | undefined {
    const stats = disk.stat(join(this.folder, id));
    return stats?.size ? stats.mtimeMs : undefined;
  }

  remove(id: string): void {
    disk.remove(join(this.folder, id));
  }
}
