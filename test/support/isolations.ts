import { tmpdir } from "node:os";
import { probeBubblewrap } from "../../src/sandbox/bubblewrap";

const probed = probeBubblewrap(tmpdir());
export const hasMount = typeof probed !== "string";
export const hasOverlays = hasMount && probed.hasOverlays;
if (!hasOverlays && process.env.ANTEROOM_TEST_MOUNT === "required") {
  throw new Error(`Mount isolation with overlays is required: ${JSON.stringify(probed)}`);
}

/** Those that work on this machine. */
export const ISOLATIONS = hasMount ? (["copy", "mount"] as const) : (["copy"] as const);
