import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { probeBubblewrap } from "../../src/sandbox/bubblewrap";
import { DIST } from "./built";

const probed = probeBubblewrap(tmpdir());
export const hasMount = typeof probed !== "string";
export const hasOverlays = hasMount && probed.hasOverlays;
if (!hasOverlays && process.env.ANTEROOM_TEST_MOUNT === "required") {
  throw new Error(`Mount isolation with overlays is required: ${JSON.stringify(probed)}`);
}

const launcher = join(DIST, "landlock", `landlock-run-${process.arch}`);
export const hasLandlock = spawnSync(launcher, ["--probe"]).status === 0;
if (!hasLandlock && process.env.ANTEROOM_TEST_MOUNT === "required") throw new Error("Landlock is required.");

/** Those that work on this machine. */
export const ISOLATIONS = hasMount ? (["copy", "mount"] as const) : (["copy"] as const);
