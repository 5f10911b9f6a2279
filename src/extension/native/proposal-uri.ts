import * as vscode from "vscode";
import * as z from "zod";
import { pathWithin } from "../../disk/files";
import { idSchema } from "../../model/id";
import { nameFromBytes, nameToBytes } from "../../model/name-bytes";
import { imageTypeOf, workspacePathSchema } from "../../model/paths";
import type { FileAddress } from "../worker/proposed-files";

export const PROPOSAL_SCHEME = "anteroom";

const addressSchema = z.object({
  root: z.string(),
  id: idSchema,
  side: z.enum(["before", "proposed", "conflict"]),
  path: workspacePathSchema,
  isPinned: z.stringbool().optional(),
});

export type ProposalAddress = FileAddress & { root: string };

/**
 * It has the real file's path, so that the editor picks the language and its settings, and sees no rename
 * between the sides. Language services drop the query, so the authority tells one version from another.
 */
export function uriOf({ root, id, side, path, isPinned }: ProposalAddress): vscode.Uri {
  const query = new URLSearchParams({ root, id, side, ...(isPinned && { isPinned: "true" }) });
  // A URI cannot spell a name that is not UTF-8, so its bytes go along.
  if (!path.isWellFormed()) query.set("bytes", Buffer.from(nameToBytes(path)).toString("hex"));
  const authority = [id, side, ...(isPinned ? ["pinned"] : [])].join("-");
  const file = vscode.Uri.joinPath(vscode.Uri.file(root), path.toWellFormed());
  // The editor's image viewer may not load an address with a query. The path's depth says where the root ends.
  if (imageTypeOf(path) && path.isWellFormed())
    return file.with({ scheme: PROPOSAL_SCHEME, authority: `${authority}-${path.split("/").length}` });
  return file.with({ scheme: PROPOSAL_SCHEME, authority, query: query.toString() });
}

export function addressOf(uri: vscode.Uri): ProposalAddress | undefined {
  if (uri.scheme !== PROPOSAL_SCHEME) return undefined;
  const query = imageFields(uri) ?? Object.fromEntries(new URLSearchParams(uri.query));
  const root = query.root ?? "";
  const spelled = pathWithin(root, vscode.Uri.file(root).with({ path: uri.path }).fsPath);
  const exact = query.bytes && nameFromBytes(Buffer.from(query.bytes, "hex"));
  const path = exact?.toWellFormed() === spelled ? exact : spelled;
  return addressSchema.safeParse({ ...query, path }).data;
}

function imageFields({ authority, path }: vscode.Uri): Record<string, string | undefined> | undefined {
  const [, id, side, pinned, depth] = /^(\w+)-(\w+)(-pinned)?-(\d+)$/.exec(authority) ?? [];
  if (!depth) return undefined;
  const root = vscode.Uri.file(path.split("/").slice(0, -Number(depth)).join("/")).fsPath;
  return { root, id, side, isPinned: pinned && "true" };
}
