import { isAbsolute } from "node:path";
import * as z from "zod";
import { parsePatch } from "../../edits/parse-patch";
import { AnteroomError, messageOf } from "../../model/errors";
import { isHeld } from "../../model/states";
import { listSome } from "../../model/text";
import { locateInRoots } from "../../routes/staging/roots";
import type { StagingSession } from "../../routes/staging/session";
import type { StagingTool, ToolResult } from "./tool";

const PATH_FIELDS = ["path", "from", "to"] as const;
const placesSchema = z.looseObject({
  path: z.string().optional(),
  from: z.string().optional(),
  to: z.string().optional(),
  patch: z.string().optional(),
});
type Places = z.infer<typeof placesSchema>;

/** Calls a tool in a window with several folders, each of which has its own session and transactions. */
export async function callInRoots(
  sessions: readonly StagingSession[],
  tool: StagingTool,
  input: unknown,
  signal: AbortSignal,
): Promise<ToolResult> {
  const [first] = sessions;
  if (!first) return { text: "No folder is open.", isError: true };
  const places = placesSchema.safeParse(input).data;
  // Input that is not even this well formed is the tool's to refuse.
  if (sessions.length === 1 || !places) return tool.call(first, input, signal);
  try {
    const located = locate(sessions, places);
    if (located) return await tool.call(located.session, located.input, signal);
  } catch (error) {
    signal.throwIfAborted();
    return { text: messageOf(error), isError: true };
  }

  const results = await Promise.all(
    concernedBy(tool, sessions).map(async (session) => {
      const { text, isError } = await tool.call(session, input, signal);
      return { text: `In ${session.workspace.root}:\n${text}`, isError };
    }),
  );
  return {
    text: results.map(({ text }) => text).join("\n\n"),
    isError: results.every(({ isError }) => isError),
  };
}

/** The one folder that a call's paths mean, with the paths as that folder's tools take them. */
function locate(
  sessions: readonly StagingSession[],
  places: Places,
): { session: StagingSession; input: Places } | undefined {
  const roots = sessions.map(({ workspace }) => workspace.root);
  const input = { ...places };
  const meant = new Set<string>();
  for (const field of PATH_FIELDS) {
    const spelled = places[field];
    if (spelled === undefined || spelled === ".") continue;
    const { root, path } = locateInRoots(roots, spelled);
    input[field] = path;
    meant.add(root);
  }
  const patched =
    places.patch === undefined
      ? []
      : parsePatch(places.patch).flatMap(({ from, to }) => [from ?? [], to ?? []].flat());
  for (const spelled of patched) {
    const { root, path } = locateInRoots(roots, spelled);
    if (path !== spelled && !isAbsolute(spelled))
      throw new AnteroomError("invalid", `Give ${spelled} as an absolute path.`);
    meant.add(root);
  }
  if (meant.size > 1)
    throw new AnteroomError(
      "invalid",
      `One call cannot reach into ${listSome([...meant])}. Make one for each folder.`,
    );
  const session = sessions.find(({ workspace }) => meant.has(workspace.root));
  return session && { session, input };
}

/** With no path, a listing or a search covers every folder, and anything else goes where the agent has been working. */
function concernedBy(tool: StagingTool, sessions: readonly StagingSession[]): readonly StagingSession[] {
  if ("path" in tool.input.shape) return sessions;
  const used = sessions.filter((session) => session.transaction() !== undefined);
  const held = used.filter((session) => isHeld(session.transaction()?.state ?? "empty"));
  const concerned = [held, used].find((some) => some.length > 0) ?? sessions.slice(0, 1);
  // A question to Jev is asked, and paid for, once.
  return tool.isOffered ? concerned.slice(0, 1) : concerned;
}
