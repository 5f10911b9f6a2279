import { AnteroomError } from "../model/errors";
import { LIMITS } from "../model/limits";
import { listSome, printable } from "../model/text";
import { type ByteString, fromByteString, sameBytes } from "./bytes";
import { diffLines, type Span } from "./line-diff";
import { bomOf, type Encoding, encode, encodingOf, linesOf } from "./text";

type MergeResult = { kind: "merged"; bytes: Uint8Array } | { kind: "conflict"; reason: string };

/** `start` and `end` are the base's lines, from 0 and exclusive. */
type Clash = { start: number; end: number; ours: ByteString; theirs: ByteString };
type Region = ByteString | Clash;

/** A three-way merge by line. As in git, different changes to lines that touch are a conflict. */
export function mergeBytes(base: Uint8Array, ours: Uint8Array, theirs: Uint8Array): MergeResult {
  const plain = onlyChange(base, ours, theirs);
  if (plain) return { kind: "merged", bytes: plain };
  const shared = sharedEncoding([base, ours, theirs]);
  if ("obstacle" in shared) return { kind: "conflict", reason: shared.obstacle };

  const lines = (bytes: Uint8Array): ByteString[] => linesOf(bytes, shared.encoding);
  const regions = mergeLines(lines(base), lines(ours), lines(theirs));
  const clashes = regions.filter((region) => typeof region !== "string");
  if (clashes.length === 0) return { kind: "merged", bytes: fromByteString(regions.join("")) };
  return { kind: "conflict", reason: `both sides changed ${listSome(clashes.map(placeOf))}` };
}

export function canMergeByLine(versions: readonly Uint8Array[]): boolean {
  return "encoding" in sharedEncoding(versions);
}

/** The merge with one side's lines wherever the two clash. What cannot be merged by line is that side's whole. */
export function mergeFavouring(
  base: Uint8Array,
  ours: Uint8Array,
  theirs: Uint8Array,
  side: "ours" | "theirs",
): Uint8Array {
  const shared = sharedEncoding([base, ours, theirs]);
  if ("obstacle" in shared) return { ours, theirs }[side];
  const lines = (bytes: Uint8Array): ByteString[] => linesOf(bytes, shared.encoding);
  const regions = mergeLines(lines(base), lines(ours), lines(theirs));
  return fromByteString(
    regions.map((region) => (typeof region === "string" ? region : region[side])).join(""),
  );
}

/** The merge with git's markers around each conflict, in the file's own encoding and line endings. */
export function withConflictMarkers(
  base: Uint8Array,
  ours: Uint8Array,
  theirs: Uint8Array,
  labels: { ours: string; theirs: string },
): Uint8Array {
  const plain = onlyChange(base, ours, theirs);
  if (plain) return plain;
  const shared = sharedEncoding([base, ours, theirs]);
  if ("obstacle" in shared)
    throw new AnteroomError("invalid", `The conflict cannot be marked: ${shared.obstacle}.`);

  const { encoding } = shared;
  // The BOM is merged apart from the first line, so that no marker comes before it.
  const bom = bomOf(bomOf(ours, encoding) === bomOf(base, encoding) ? theirs : ours, encoding);
  const lines = (bytes: Uint8Array): ByteString[] =>
    linesOf(bytes.subarray(bomOf(bytes, encoding).length), encoding);
  const [ourLines, theirLines] = [lines(ours), lines(theirs)];
  const [lf, crlf] = [encode("\n", encoding), encode("\r\n", encoding)];
  const newline = (ourLines[0] ?? theirLines[0])?.endsWith(crlf) ? crlf : lf;
  const marker = (text: string): ByteString => encode(printable(text), encoding) + newline;
  const ended = (side: ByteString): ByteString => (side === "" || side.endsWith(lf) ? side : side + newline);

  const marked = mergeLines(lines(base), ourLines, theirLines).flatMap((region) =>
    typeof region === "string"
      ? [region]
      : [
          marker(`<<<<<<< ${labels.ours}`),
          ended(region.ours),
          marker("======="),
          ended(region.theirs),
          marker(`>>>>>>> ${labels.theirs}`),
        ],
  );
  return fromByteString(bom + marked.join(""));
}

function onlyChange(base: Uint8Array, ours: Uint8Array, theirs: Uint8Array): Uint8Array | undefined {
  if (sameBytes(base, ours)) return theirs;
  return sameBytes(base, theirs) || sameBytes(ours, theirs) ? ours : undefined;
}

function sharedEncoding(versions: readonly Uint8Array[]): { encoding: Encoding } | { obstacle: string } {
  if (versions.some((bytes) => bytes.length > LIMITS.diffBytes)) {
    return { obstacle: "both sides changed a file too large to merge" };
  }
  const encodings = new Set(versions.filter((bytes) => bytes.length > 0).map(encodingOf));
  const [encoding] = encodings;
  if (!encoding || encodings.has(undefined)) return { obstacle: "both sides changed a binary file" };
  return encodings.size === 1
    ? { encoding }
    : { obstacle: "both sides changed the file, and its encoding changed" };
}

function mergeLines(base: ByteString[], ours: ByteString[], theirs: ByteString[]): Region[] {
  const [ourSide, theirSide] = [new Side(base, ours), new Side(base, theirs)];
  const regions: Region[] = [];
  let end = 0;
  for (;;) {
    const start = Math.min(ourSide.nextChange, theirSide.nextChange);
    regions.push(base.slice(end, start).join(""));
    if (start === Number.POSITIVE_INFINITY) return regions;

    const [ourStart, theirStart] = [start + ourSide.shift, start + theirSide.shift];
    end = start;
    while (Math.min(ourSide.nextChange, theirSide.nextChange) <= end) {
      end = Math.max(end, (ourSide.nextChange <= end ? ourSide : theirSide).passChange());
    }
    const original = base.slice(start, end).join("");
    const ourText = ours.slice(ourStart, end + ourSide.shift).join("");
    const theirText = theirs.slice(theirStart, end + theirSide.shift).join("");
    if (ourText === original) regions.push(theirText);
    else if (theirText === original || theirText === ourText) regions.push(ourText);
    else regions.push({ start, end, ours: ourText, theirs: theirText });
  }
}

/** Walks one side's changes in the order of the base. */
class Side {
  /** How far this side's lines have moved from the base's, after the changes passed so far. */
  shift = 0;
  private readonly ahead: Span[];

  constructor(base: readonly ByteString[], lines: readonly ByteString[]) {
    this.ahead = diffLines(base, lines).reverse();
  }

  get nextChange(): number {
    return this.ahead.at(-1)?.oldStart ?? Number.POSITIVE_INFINITY;
  }

  /** Returns where the change ends in the base. */
  passChange(): number {
    const { oldEnd = 0, newEnd = 0 } = this.ahead.pop() ?? {};
    this.shift = newEnd - oldEnd;
    return oldEnd;
  }
}

function placeOf({ start, end }: Clash): string {
  if (start === end) return start === 0 ? "the start of the file" : `what follows line ${start}`;
  return end - start === 1 ? `line ${end}` : `lines ${start + 1}-${end}`;
}
