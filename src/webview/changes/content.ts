import { messageOf } from "../../model/errors";
import type { ShownChange, ShownDiff } from "../../model/panel-messages";
import type { ReviewFile } from "../files";
import type { Host } from "../host";

export interface Images {
  before: string | null;
  after: string | null;
}

/** What has been read of one version of one file. Replaced, never changed, so that it can key a cache. */
export interface Loaded {
  diff?: ShownDiff;
  images?: Images;
  /** The whole proposed file, once some context has been asked for. */
  lines?: readonly string[];
  /** How many more lines show on each side of a gap, by the index of the hunk that follows it. */
  revealed?: Readonly<Record<number, number>>;
  failure?: string;
}

const NOTHING: Loaded = {};

function keyOf(change: ShownChange): string {
  return `${change.path}\0${change.version}`;
}

/** Reads content as it comes into view. It is kept by version, so a new revision rereads only what changed. */
export class Content {
  /** By path, then by version. */
  private readonly loaded = new Map<string, Map<string, Loaded>>();
  /** A request made under an older digest may be refused, so each scope asks for itself. */
  private readonly asked = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly id: string,
    private readonly onChange: () => void,
  ) {}

  of(change: ShownChange): Loaded {
    return this.loaded.get(change.path)?.get(change.version) ?? NOTHING;
  }

  readDiffs(files: readonly ReviewFile[]): void {
    const wanted = files.filter((file) => !this.of(file.change).diff && this.isFirstAsk(file));
    for (const [scope, own] of Map.groupBy(wanted, (file) => file.scope)) {
      const changes = own.map(({ change }) => change);
      void this.attempt(changes, async () => {
        const paths = changes.map(({ path }) => path);
        const { diffs } = await this.host.ask({ type: "read-diffs", id: this.id, ...scope, paths }, "diffs");
        for (const change of changes) {
          const diff = diffs.find((candidate) => keyOf(candidate) === keyOf(change));
          this.update(change, { diff, failure: diff ? undefined : "The editor sent no diff for this file." });
        }
      });
    }
  }

  readImages(file: ReviewFile): void {
    const { change, scope } = file;
    if (this.of(change).images || !this.isFirstAsk(file)) return;
    void this.attempt([change], async () => {
      const request = { type: "read-images", id: this.id, ...scope, path: change.path } as const;
      this.update(change, { images: await this.host.ask(request, "images"), failure: undefined });
    });
  }

  revealContext({ change, scope }: ReviewFile, gap: number, more: number): void {
    void this.attempt([change], async () => {
      const request = { type: "read-lines", id: this.id, ...scope, path: change.path } as const;
      const lines = this.of(change).lines ?? (await this.host.ask(request, "lines")).lines;
      const { revealed } = this.of(change);
      this.update(change, {
        lines,
        revealed: { ...revealed, [gap]: (revealed?.[gap] ?? 0) + more },
        failure: undefined,
      });
    });
  }

  retry({ change, scope }: ReviewFile): void {
    this.asked.delete(`${scope.digest} ${keyOf(change)}`);
    this.update(change, { failure: undefined });
    this.onChange();
  }

  private isFirstAsk({ change, scope }: ReviewFile): boolean {
    const key = `${scope.digest} ${keyOf(change)}`;
    if (this.asked.has(key)) return false;
    this.asked.add(key);
    return true;
  }

  private async attempt(changes: readonly ShownChange[], read: () => Promise<void>): Promise<void> {
    try {
      await read();
    } catch (error) {
      for (const change of changes) this.update(change, { failure: messageOf(error) });
    }
    this.onChange();
  }

  private update(change: ShownChange, news: Loaded): void {
    const versions = this.loaded.get(change.path) ?? new Map<string, Loaded>();
    this.loaded.set(change.path, versions.set(change.version, { ...this.of(change), ...news }));
  }
}
