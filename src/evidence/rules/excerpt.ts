import type { Views } from "./code/code";
import type { Language } from "./file-kinds";
import { squeezed, withEmptyStrings, withoutComments } from "./syntax";

export interface Line {
  text: string;
  number: number;
  hunk: number;
  /** Within its hunk. Removed lines share it with the lines that replace them. */
  block: number;
  /** Added or removed, and not just moved or re-indented. */
  changed: boolean;
  /** Inside a block comment. */
  inert: boolean;
}

/** `raw` is as written. The others are squeezed: `text` is whole, `code` has no comments, `bare` no strings either. */
export type View = "raw" | "text" | "code" | "bare";

export interface Match {
  text: string;
  /** The first changed line that the match touches, or else its first line. */
  line: Line;
}

/** The lines that a diff shows of one side of a file, searched as one text so that a pattern may span lines. */
export class Excerpt {
  private readonly views = new Map<View, string>();

  constructor(
    readonly lines: readonly Line[],
    readonly language: Language,
    /** Of the whole file, if it was parsed. */
    private readonly parsed?: Views,
  ) {}

  hasChanges(): boolean {
    return this.lines.some((line) => line.changed);
  }

  /** Has a line for each of `lines`. */
  view(view: View): string {
    const text = this.views.get(view) ?? this.build(view);
    this.views.set(view, text);
    return text;
  }

  forgetViews(): void {
    this.views.clear();
  }

  find(pattern: RegExp, view: View): Match[] {
    const [whole, global] = [this.view(view), everywhere(pattern)];
    // Nearly every search finds nothing, and `matchAll` copies its pattern first.
    if (whole.search(global) < 0) return [];
    const spans = [...whole.matchAll(global)];
    return this.locate(
      spans.map(({ index, 0: text }) => ({ start: index, end: index + text.length })),
      view,
    );
  }

  /** Finds the lines of spans of a view, which come in order and apart. */
  locate<Span extends { start: number; end: number }>(spans: readonly Span[], view: View): (Span & Match)[] {
    const whole = this.view(view);
    let row = 0;
    let lineEnd = whole.indexOf("\n");
    const rowAt = (offset: number): number => {
      for (; lineEnd !== -1 && lineEnd < offset; row++) lineEnd = whole.indexOf("\n", lineEnd + 1);
      return row;
    };
    return spans.flatMap((span) => {
      const touched = this.lines.slice(rowAt(span.start), rowAt(span.end - 1) + 1);
      const line = touched.find(({ changed }) => changed) ?? touched[0];
      return line ? [Object.assign({ text: whole.slice(span.start, span.end), line }, span)] : [];
    });
  }

  private build(view: View): string {
    if (view === "raw") return this.lines.map((line) => line.text).join("\n");
    const parsed = view === "text" ? undefined : this.parsed?.[view];
    if (parsed) return squeezed(this.lines.map(({ number, text }) => parsed[number - 1] ?? text).join("\n"));
    if (view === "bare") return withEmptyStrings(this.view("code"));
    return squeezed(view === "text" ? this.view("raw") : withoutComments(this.view("raw"), this.language));
  }
}

const globalPatterns = new WeakMap<RegExp, RegExp>();

function everywhere(pattern: RegExp): RegExp {
  const global = globalPatterns.get(pattern) ?? new RegExp(pattern, `${pattern.flags}gm`);
  globalPatterns.set(pattern, global);
  return global;
}
