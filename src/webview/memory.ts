import * as z from "zod";
import { type PanelAddress, panelAddressSchema } from "../model/panel-messages";
import type { WebviewApi } from "./host";

const REVIEWS_KEPT = 20;

/** A map by path, saved as its entries: a path such as `__proto__` is not safe as an object's key. */
function pathMap<Value extends z.ZodType>(
  value: Value,
): z.ZodType<ReadonlyMap<string, z.output<Value>>, unknown> {
  return z
    .array(z.tuple([z.string(), z.unknown()]))
    .transform((entries) => new Map(entries))
    .pipe(z.map(z.string(), value))
    .prefault([]);
}

const placeSchema = z.object({ path: z.string(), part: z.string(), offset: z.number() });
/** A point in the list of changes that stays put when what is above it changes height. */
export type Place = z.infer<typeof placeSchema>;

const viewSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("all") }),
  /** What has changed in each file since the reviewer last saw it. */
  z.object({ kind: z.literal("news") }),
  /** What has changed since the last request for changes. */
  z.object({ kind: z.literal("round") }),
  /** What one of the agent's turns did. */
  z.object({ kind: z.literal("turn"), turn: z.int() }),
  /** What one of its git commits does. */
  z.object({ kind: z.literal("commit"), id: z.string() }),
]);
/** Which changes the list shows. */
export type View = z.infer<typeof viewSchema>;

const notesSchema = z.object({
  id: z.string(),
  /** The revision that the reviewer knows is on screen. No other can be decided on. */
  acknowledged: z.object({ revision: z.int(), digest: z.string() }).optional(),
  /** Files that the reviewer folded or unfolded, each for one version. */
  folds: pathMap(z.object({ version: z.string(), folded: z.boolean() })),
  /** The files whose folded lines the reviewer has opened, each with its version. */
  inFull: pathMap(z.string()),
  /** The title of the fold whose files the list shows in place of the others. */
  openFold: z.string().optional(),
  tab: z.enum(["changes", "details", "turns", "commits", "ledger"]).default("changes"),
  filter: z.string().default(""),
  view: viewSchema.default({ kind: "all" }),
  /** The digests that this view's diffs start from, for the files that have one of their own. */
  starts: pathMap(z.string()),
  /** The digest of the last request for changes whose answer the panel has opened on. */
  openedRound: z.string().optional(),
  scrollTop: z.number().default(0),
  place: placeSchema.optional(),
});
/** How one transaction is laid out on screen. Whatever bears on a decision is in the store instead. */
export type Notes = z.infer<typeof notesSchema>;

const savedSchema = panelAddressSchema.partial().extend({
  sideBySide: z.boolean().default(false),
  reviews: z.array(notesSchema).default([]),
});
type Saved = z.infer<typeof savedSchema>;

/** What outlives a reload of the page. */
export class Memory {
  private saved: Saved;

  constructor(private readonly api: WebviewApi) {
    this.saved = savedSchema.safeParse(api.getState()).data ?? savedSchema.parse({});
  }

  get sideBySide(): boolean {
    return this.saved.sideBySide;
  }

  notesOn(id: string): Notes {
    return this.saved.reviews.find((notes) => notes.id === id) ?? notesSchema.parse({ id });
  }

  keepSideBySide(sideBySide: boolean): void {
    this.save({ sideBySide });
  }

  keepAddress(address: PanelAddress | undefined): void {
    this.save({ root: address?.root, id: address?.id });
  }

  keepNotes(notes: Notes): void {
    const others = this.saved.reviews.filter(({ id }) => id !== notes.id);
    this.save({ reviews: [notes, ...others].slice(0, REVIEWS_KEPT) });
  }

  private save(change: Partial<Saved>): void {
    this.saved = { ...this.saved, ...change };
    const reviews = this.saved.reviews.map((notes) => ({
      ...notes,
      starts: [...notes.starts],
      folds: [...notes.folds],
      inFull: [...notes.inFull],
    }));
    this.api.setState({ ...this.saved, reviews });
  }
}
