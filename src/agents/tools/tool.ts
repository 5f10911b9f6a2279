import * as z from "zod";
import type { News } from "../../engine/ledger";
import { refusalEffect } from "../../model/effect";
import { AnteroomError, messageOf } from "../../model/errors";
import type { Settings } from "../../model/settings";
import { shorten } from "../../model/text";
import type { StagingSession } from "../../routes/staging/session";

const LONGEST_REFUSAL = 500;
/** Well inside the minute after which MCP clients commonly give up on a call. */
export const PATIENCE_SECONDS = 25;

export const pathSchema = z.string().min(1).describe("Absolute, or relative to the workspace's root.");

export interface ToolResult {
  /** Plain text for the model. It quotes files and the reviewer, so never render it as Markdown. */
  text: string;
  isError: boolean;
}

/** A staging tool, as any protocol serves it. */
export interface StagingTool {
  name: string;
  title: string;
  description: string;
  /** `z.toJSONSchema` takes it. */
  input: z.ZodObject;
  readOnly: boolean;
  /** Without this, it is always offered. */
  isOffered?(settings: Settings): boolean;
  /** Validates the input. It throws only when cancelled: a refusal is a result. */
  call(session: StagingSession, input: unknown, signal?: AbortSignal): Promise<ToolResult>;
}

interface Definition<Input extends z.ZodObject> extends Omit<StagingTool, "input" | "call"> {
  input: Input;
  /** Whether the result repeats what the agent has been told, in case a client gave up on that call. */
  repeatsNews?: boolean;
  handle(session: StagingSession, input: z.infer<Input>, signal?: AbortSignal): Promise<string>;
}

/** Gives a handler what all tools share: validation, refusals in the ledger, and the reviewer's news. */
export function defineTool<Input extends z.ZodObject>({
  handle,
  repeatsNews,
  ...tool
}: Definition<Input>): StagingTool {
  async function attempt(session: StagingSession, raw: unknown, signal?: AbortSignal): Promise<ToolResult> {
    try {
      const input = tool.input.safeParse(raw);
      if (!input.success) throw new AnteroomError("invalid", z.prettifyError(input.error));
      if (tool.isOffered?.(session.workspace.store.settings.read()) === false)
        throw new AnteroomError("denied", "The user has not turned this tool on.");
      return { text: await handle(session, input.data, signal), isError: false };
    } catch (error) {
      signal?.throwIfAborted();
      const summary = shorten(`${tool.name}: ${messageOf(error).split("\n")[0]}`, LONGEST_REFUSAL);
      session.note([refusalEffect(summary)]);
      return { text: messageOf(error), isError: true };
    }
  }

  return {
    ...tool,
    async call(session, input, signal): Promise<ToolResult> {
      try {
        const { text, isError } = await attempt(session, input, signal);
        // Nobody reads a cancelled call's result, so the news waits for the next.
        signal?.throwIfAborted();
        return { text: withNews(session.takeNews({ again: repeatsNews }), text), isError };
      } catch (error) {
        signal?.throwIfAborted();
        return { text: `Anteroom's store failed: ${messageOf(error)}`, isError: true };
      }
    },
  };
}

function withNews(news: readonly News[], text: string): string {
  if (news.length === 0) return text;
  const lines = news.map(({ transaction, text }) => `- ${transaction}: ${text}`);
  return ["From the review:", ...lines, "", text].join("\n");
}
