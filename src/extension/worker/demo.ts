import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { copyTree, readIfPresent, realPathSoFar, removeTree } from "../../disk/files";
import type { Workspace } from "../../engine/workspace";
import { idSchema } from "../../model/id";
import { locateStateFolder } from "../../store/state-folder";
import { Store } from "../../store/store";

const resultSchema = z.object({ id: idSchema });

/** Makes `root` a fresh copy of the sample project, and runs the sample agent on it. Returns the transaction. */
export async function runSample(root: string): Promise<string> {
  const media = join(__dirname, "..", "media");
  removeTree(new Store(locateStateFolder(), realPathSoFar(root)).folder);
  removeTree(root);
  copyTree(join(media, "sample", "project"), root);

  const request = new TextDecoder().decode(disk.read(join(media, "sample", "request.txt"))).trim();
  const agent = join(
    media,
    "walkthrough",
    process.platform === "win32" ? "sample-agent.cmd" : "sample-agent",
  );
  const args = [join(__dirname, "cli.js"), "--json", "-C", root, "run", `--intent=${request}`, "--", agent];
  const env = { ...process.env, ANTEROOM_NODE: process.execPath };
  const { stdout } = await promisify(execFile)(process.execPath, args, { env });
  return resultSchema.parse(JSON.parse(stdout)).id;
}

/** In the state folder. It holds the path of a workspace whose review the next window there opens. */
const MARKER = ".anteroom-open-review";

export function takeOpenReviewMarker({ root, store }: Workspace): boolean {
  const marker = join(store.stateFolder, MARKER);
  const named = new TextDecoder().decode(readIfPresent(marker)).trim();
  if (named === "" || realPathSoFar(named) !== root) return false;
  disk.remove(marker);
  return true;
}
