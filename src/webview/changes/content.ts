import { messageOf } from "../../model/errors";
import type { FileDiff, FileSummary } from "../../model/file-diff";
import { versionOf } from "../files";
import type { Host } from "../host";

/** Which diffs are meant. */
interface Scope {
  id: string;
  digest: string;
  since: string | undefined;
}

export interface Images {
  before: string | null;
  after: string | null;
}

/** What has been read of one version of one file. Replaced, never changed, so that it can key a cache. */
export interface Loaded {
  diff?: FileDiff;
  images?: Images;
  /** The whole proposed file, once some context has been asked for. */
  lines?: readonly string[];
  /** How many more lines show on each side of a gap, by the index of the hunk that follows it. */
  revealed?: Readonly<Record<number, number>>;
  failure?: string;
}

const NOTHING: Loaded = {};

function keyOf(change: FileSummary): string {
  return `${change.path}\0${versionOf(change)}`;
}

/** Reads content as it comes into view. It is kept by version, so a new revision rereads only what changed. */
export class Content {
  private readonly loaded = new Map<string, Loaded>();
  /** Spares building a key for each of thousands of files that were never read. */
  private readonly paths = new Set<string>();
  /** A request made under an older digest may be refused, so each scope asks for itself. */
  private readonly asked = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly onChange: () => void,
  ) {}

  of(change: FileSummary): Loaded {
    return (this.paths.has(change.path) && this.loaded.get(keyOf(change))) || NOTHING;
  }

  readDiffs(scope: Scope, changes: readonly FileSummary[]): Promise<void> {
    const wanted = changes.filter((change) => !this.of(change).diff && this.isFirstAsk(scope, change));
    return this.attempt(wanted, async () => {
      const paths = wanted.map(({ path }) => path);
      const { diffs } = await this.host.read({ type: "read-diffs", ...scope, paths }, "diffs");
      for (const change of wanted) {
        const diff = diffs.find((candidate) => keyOf(candidate) === keyOf(change));
        this.update(change, { diff, failure: diff ? undefined : "The editor sent no diff for this file." });
      }
    });
  }

  readImages(scope: Scope, change: FileSummary): Promise<void> {
    const wanted = !this.of(change).images && this.isFirstAsk(scope, change) ? [change] : [];
    return this.attempt(wanted, async () => {
      const images = await this.host.read({ type: "read-images", ...scope, path: change.path }, "images");
      this.update(change, { images, failure: undefined });
    });
  }

  revealContext(scope: Scope, change: FileSummary, gap: number, more: number): Promise<void> {
    return this.attempt([change], async () => {
      const request = { type: "read-lines", ...scope, path: change.path } as const;
      const lines = this.of(change).lines ?? (await this.host.read(request, "lines")).lines;
      const { revealed } = this.of(change);
      this.update(change, {
        lines,
        revealed: { ...revealed, [gap]: (revealed?.[gap] ?? 0) + more },
        failure: undefined,
      });
    });
  }

  retry(scope: Scope, change: FileSummary): void {
    this.asked.delete(`${scope.digest} ${keyOf(change)}`);
    this.update(change, { failure: undefined });
    this.onChange();
  }

  private isFirstAsk(scope: Scope, change: FileSummary): boolean {
    const key = `${scope.digest} ${keyOf(change)}`;
    if (this.asked.has(key)) return false;
    this.asked.add(key);
    return true;
  }

  private async attempt(changes: readonly FileSummary[], read: () => Promise<void>): Promise<void> {
    if (changes.length === 0) return;
    try {
      await read();
    } catch (error) {
      for (const change of changes) this.update(change, { failure: messageOf(error) });
    }
    this.onChange();
  }

  private update(change: FileSummary, news: Loaded): void {
    this.loaded.set(keyOf(change), { ...this.of(change), ...news });
    this.paths.add(change.path);
  }
}
