import { isAbsolute } from "node:path";
import { pathWithin } from "../disk/files";
import type { FileState } from "../model/file-state";

/** Moves absolute symlink targets between a workspace and a shadow at another path, so none writes through. */
export class LinkTargets {
  constructor(
    private readonly workspaceRoot: string,
    /** Where the agent sees the shadow. */
    readonly agentRoot: string,
  ) {}

  intoShadow(target: string): string {
    return move(target, this.workspaceRoot, this.agentRoot);
  }

  outOfShadow(state: FileState): FileState {
    if (state.kind !== "symlink") return state;
    return { kind: "symlink", target: move(state.target, this.agentRoot, this.workspaceRoot) };
  }
}

function move(target: string, from: string, to: string): string {
  const isInside = isAbsolute(target) && target.startsWith(from) && pathWithin(from, target) !== undefined;
  return isInside ? to + target.slice(from.length) : target;
}
