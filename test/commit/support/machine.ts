import { onTestFinished } from "vitest";
import { Workspace } from "../../../src/engine/workspace";
import { recoverWorkspace } from "../../../src/routes/recovery";
import { type Call, intercepting, isWrite, mount, useRealDisk } from "./door";
import { MemoryDisk, type Traits } from "./memory-disk";
import { readTree, type Tree, writeTree } from "./trees";

export const ROOT = "/home/project";
const STATE = "/home/data/anteroom";
/** Claims and signals mean nothing once their processes have gone. */
const FLEETING = /\/(lock|signal)\//;

/** The engine, freshly started on a disk in memory. Only the latest one made may be used. */
export class Machine {
  readonly notices: string[] = [];
  readonly workspace: Workspace;

  static with(tree: Tree, traits?: Traits) {
    onTestFinished(useRealDisk);
    const memory = mount(new MemoryDisk(traits));
    writeTree(ROOT, tree);
    memory.settle();
    return new Machine(memory);
  }

  /** Starts on a copy of what another left, and recovers as every front end does. */
  static async restart(memory: MemoryDisk) {
    const machine = Machine.from(memory);
    await recoverWorkspace(machine.workspace);
    return machine;
  }

  static from(memory: MemoryDisk) {
    const copy = memory.copy();
    // Every process here has the same id, so a dead one's claim would seem to live.
    for (const { path } of [...copy.walk()]) if (path.endsWith(".claim")) copy.calls.remove(path);
    return new Machine(copy);
  }

  private constructor(readonly memory: MemoryDisk) {
    mount(memory);
    const notify = (message: string) => void this.notices.push(message);
    this.workspace = new Workspace(ROOT, { jevAccess: () => undefined, installation: "/opt", notify }, STATE);
  }

  tree() {
    return readTree(ROOT);
  }

  /** What a kill before each of the writes of `work` would leave. */
  async killsDuring(work: () => unknown) {
    const kills: { before: Call; memory: MemoryDisk }[] = [];
    await intercepting((call) => {
      if (isWrite(call) && !FLEETING.test(call.path))
        kills.push({ before: call, memory: this.memory.copy() });
    }, work);
    return kills;
  }
}

/** What a power cut may leave: no unsynced name, all of them, and each one alone kept and alone lost. */
export function powerCutsOf(memory: MemoryDisk) {
  const changes = memory.unsynced.filter(({ path }) => !FLEETING.test(path));
  const singles = changes.flatMap((change) => [memory.withCauses([change]), memory.allBut(change)]);
  return [[], memory.unsynced, ...singles].map((surviving) => memory.afterPowerCut(surviving));
}

/** A filter that passes each distinct disk once. */
export function unseen() {
  const seen = new Set<string>();
  return (memory: MemoryDisk) => {
    const key = [...memory.walk()]
      .filter(({ path }) => !FLEETING.test(path) && !path.endsWith(".tmp"))
      .map(({ path, ino, inode }) => `${path} ${ino} ${inode.data.length}`)
      .sort()
      .join("\n");
    return !seen.has(key) && Boolean(seen.add(key));
  };
}
