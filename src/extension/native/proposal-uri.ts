import * as vscode from "vscode";
import * as z from "zod";
import { pathWithin } from "../../disk/files";
import { workspacePathSchema } from "../../model/paths";
import { transactionIdSchema } from "../../model/transaction";
import type { FileAddress } from "../worker/proposed-files";

export const PROPOSAL_SCHEME = "anteroom";

const addressSchema = z.object({
  root: z.string(),
  id: transactionIdSchema,
  side: z.enum(["before", "proposed", "conflict"]),
  path: workspacePathSchema,
});

export type ProposalAddress = FileAddress & { root: string };

/** It has the real file's path, so that the editor picks the language and sees no rename between sides. */
export function uriOf({ root, id, side, path }: ProposalAddress): vscode.Uri {
  const query = new URLSearchParams({ root, id, side }).toString();
  return vscode.Uri.joinPath(vscode.Uri.file(root), path).with({ scheme: PROPOSAL_SCHEME, query });
}

export function addressOf(uri: vscode.Uri): ProposalAddress | undefined {
  if (uri.scheme !== PROPOSAL_SCHEME) return undefined;
  const query = Object.fromEntries(new URLSearchParams(uri.query));
  const path = pathWithin(query.root ?? "", uri.with({ scheme: "file" }).fsPath);
  return addressSchema.safeParse({ ...query, path }).data;
}
