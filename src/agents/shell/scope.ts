import { join } from "node:path/posix";
import type { SyntaxNode } from "../../syntax/node";
import { type Surroundings, UNKNOWN } from "./invocation";

const LONGEST_VALUE = 10_000;

/** What a shell would know at some point of a script. */
export class Scope {
  constructor(
    readonly root: string,
    public cwd: string,
    private readonly variables: Map<string, string>,
    readonly functions = new Map<string, SyntaxNode>(),
    /** The arguments of the script or function, where they are known. */
    public args?: readonly string[],
  ) {}

  static initial({ root, cwd, home, temp, stateFolder }: Surroundings): Scope {
    const folders = { HOME: home, USERPROFILE: home, TMPDIR: temp, TEMP: temp, ANTEROOM_HOME: stateFolder };
    return new Scope(root, cwd, new Map(Object.entries(folders)));
  }

  /** For a subshell. */
  copy(): Scope {
    return new Scope(this.root, this.cwd, new Map(this.variables), new Map(this.functions), this.args);
  }

  /** An unknown variable keeps its name, which may say that it holds a secret. */
  get(name: string): string {
    if (name === "PWD") return this.cwd;
    if (this.args && /^([1-9]|[@*])$/.test(name))
      return /\d/.test(name) ? (this.args[Number(name) - 1] ?? "") : this.args.join(" ");
    return this.variables.get(name) ?? `${UNKNOWN}${name.replace(/\W/g, "_")}${UNKNOWN}`;
  }

  set(name: string, value: string): void {
    this.variables.set(name, value.length > LONGEST_VALUE ? UNKNOWN : value);
  }

  /** What the few commands print that everyday scripts find their paths and programs with. */
  outputOf(command: string): string {
    if (/^(pwd|get-location)$/i.test(command)) return this.cwd;
    if (command === "git rev-parse --show-toplevel") return this.root;
    if (/^mktemp( -\w+)*$/.test(command)) return join(this.get("TMPDIR"), "made");
    return /^(?:which|command -v) ([\w.-]+)$/.exec(command)?.[1] ?? UNKNOWN;
  }
}
