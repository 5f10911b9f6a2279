import { join, resolve } from "node:path";

export const DIST = resolve(__dirname, "../../dist");
export const CLI = join(DIST, "cli.js");
