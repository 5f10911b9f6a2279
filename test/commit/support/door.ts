import { disk } from "../../../src/disk/disk";
import { errno, type MemoryDisk } from "./memory-disk";

type Method = keyof typeof disk;
type AnyCall = (...args: unknown[]) => unknown;

export interface Call {
  /** From 0. */
  index: number;
  method: Method;
  args: unknown[];
  /** The path that it makes, changes or reads. */
  path: string;
}

/** Sees each call before it is made, and may throw in its place. */
export type Hook = (call: Call, make: AnyCall) => void;

const REAL = { ...disk };
const METHODS = Object.keys(disk) as Method[];
const READS: Method[] = ["stat", "list", "read", "chunks", "readLink", "realPath"];
const TAKES_SPACE: Method[] = [
  "create",
  "rewrite",
  "copyAttributes",
  "append",
  "clone",
  "makeFolder",
  "symlink",
  "hardLink",
  "sync",
];
const SECOND_PATH: Method[] = ["clone", "symlink", "hardLink", "rename", "copyAttributes"];

export const isWrite = ({ method }: Call) => !READS.includes(method);
export const takesSpace = ({ method }: Call) => TAKES_SPACE.includes(method);

/** What is known of processes is not on any disk. */
const isAboutProcess = (path: unknown) => String(path).startsWith("/proc/");

export function useRealDisk() {
  Object.assign(disk, REAL);
}

/** For tests that cut no power, where waiting for the platter proves nothing. */
export function skipSyncs() {
  disk.sync = async () => undefined;
}

export function mount(memory: MemoryDisk) {
  const read = (path: string) => (isAboutProcess(path) ? REAL.read(path) : memory.calls.read(path));
  Object.assign(disk, memory.calls, { read });
  return memory;
}

/** Passes every call to the disk through `hook` while `work` runs. The hook's own calls go unseen. */
export async function intercepting<T>(hook: Hook, work: () => T | Promise<T>) {
  const inner = { ...disk };
  let [index, isInHook] = [0, false];
  const wrap = (method: Method) => {
    const make = inner[method] as AnyCall;
    const wrapped: AnyCall = (...args) => {
      if (isInHook || isAboutProcess(args[0])) return make(...args);
      isInHook = true;
      try {
        hook(
          { index: index++, method, args, path: String(args[SECOND_PATH.includes(method) ? 1 : 0]) },
          make,
        );
      } finally {
        isInHook = false;
      }
      return make(...args);
    };
    return method === "sync" || method === "removeAsync"
      ? async (...args: unknown[]) => wrapped(...args)
      : wrapped;
  };
  Object.assign(disk, Object.fromEntries(METHODS.map((method) => [method, wrap(method)])));
  try {
    return await work();
  } finally {
    Object.assign(disk, inner);
  }
}

export async function callsOf(work: () => unknown) {
  const calls: Call[] = [];
  await intercepting((call) => calls.push(call), work);
  return calls;
}

/** Fails the chosen calls. One that writes bytes gets half of them out first. */
export function failing(code: string, isChosen: (call: Call) => boolean): Hook {
  return (call, make) => {
    if (!isChosen(call)) return;
    const [path, content, mode] = call.args;
    const half = (bytes: Uint8Array) => bytes.subarray(0, bytes.length >> 1);
    if (call.method === "create" || call.method === "rewrite")
      make(path, [...(content as Iterable<Uint8Array>)].map(half), mode);
    if (call.method === "append") make(path, half(Buffer.from(content as string)));
    throw errno(code, call.path);
  };
}
