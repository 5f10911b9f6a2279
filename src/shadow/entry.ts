import * as z from "zod";
import type { FileState } from "../model/file-state";
import type { WorkspacePath } from "../model/paths";
import type { Stamp } from "./stamp";

export type Side = "workspace" | "shadow";

/** A path that is in both a workspace and its shadow, with how each side looked when they were the same. */
export interface Entry extends Record<Side, Stamp> {
  path: WorkspacePath;
  state: { kind: FileState["kind"]; size?: number };
}

const stampSchema = z.tuple([z.number(), z.number(), z.number(), z.number()]).nullable();

/** To be extended with `state`. */
export const entrySchema = z.object({ path: z.string(), workspace: stampSchema, shadow: stampSchema });
