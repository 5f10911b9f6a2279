import { join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { replaceFile } from "../disk/files";
import { readJson } from "../disk/json";
import { mirrorSchema } from "../git/mirror";
import { isolationSchema } from "../model/transaction";

const layoutSchema = z.object({
  isolation: isolationSchema,
  /** The workspace and the slot when the shadow was made, as its files may name them. Both can be moved. */
  madeAt: z.object({ root: z.string(), slot: z.string() }).optional(),
  /** Where the workspace lies in its repository, which the shadow repeats so that git works. */
  prefix: z.string(),
  /** A hash of the ignore rules that the tracked files were chosen by. */
  rules: z.string(),
  /** The version of the hidden paths that it was made without. */
  hidden: z.string().default(""),
  /** Paths that are tracked only because git has them, which can end with no change of the rules. */
  exceptions: z.array(z.string()),
  overlays: z.array(z.string()),
  /** What was put there as ignored, by an identity that lasts through a move. */
  placed: z.record(z.string(), z.literal(true)).default({}),
  mirrors: z.array(mirrorSchema),
});
export type Layout = z.infer<typeof layoutSchema>;

/** How a slot's shadow is put together. A slot without one has no whole shadow, and is made afresh. */
export class LayoutFile {
  readonly path: string;
  private written: string | undefined;

  constructor(slotFolder: string) {
    this.path = join(slotFolder, "layout.json");
  }

  read(): Layout | undefined {
    return readJson(this.path, layoutSchema);
  }

  write(layout: Layout): void {
    const text = JSON.stringify(layout);
    if (text !== this.written) replaceFile(this.path, text);
    this.written = text;
  }

  remove(): void {
    disk.remove(this.path);
    this.written = undefined;
  }
}
