/** A named node of a syntax tree. Keywords and punctuation are not nodes, but are part of `text`. */
export class SyntaxNode {
  readonly children: SyntaxNode[] = [];

  constructor(
    /** As the grammar names it. `ERROR` is text that it cannot read, and `MISSING` is a token that it lacks. */
    readonly type: string,
    /** What it is to its parent, where the grammar names that: `condition`, `body`. */
    readonly field: string | undefined,
    readonly parent: SyntaxNode | undefined,
    /** From 1. */
    readonly line: number,
    readonly start: number,
    readonly end: number,
    readonly source: string,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** The child in the first of these fields that it has. */
  child(...fields: string[]): SyntaxNode | undefined {
    for (const field of fields) {
      const found = this.children.find((child) => child.field === field);
      if (found) return found;
    }
    return undefined;
  }

  /** Itself and all below it that pass the test, in the order of the text. */
  all(test: (node: SyntaxNode) => boolean, found: SyntaxNode[] = []): SyntaxNode[] {
    if (test(this)) found.push(this);
    for (const child of this.children) child.all(test, found);
    return found;
  }

  has(test: (node: SyntaxNode) => boolean): boolean {
    return test(this) || this.children.some((child) => child.has(test));
  }

  /** The nearest node above it that passes the test. */
  above(test: (node: SyntaxNode) => boolean): SyntaxNode | undefined {
    return !this.parent || test(this.parent) ? this.parent : this.parent.above(test);
  }

  contains(other: SyntaxNode): boolean {
    return this.start <= other.start && other.end <= this.end;
  }
}

export function isSyntaxError({ type }: SyntaxNode): boolean {
  return type === "ERROR" || type === "MISSING";
}
