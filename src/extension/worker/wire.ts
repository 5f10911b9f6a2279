import type { ChannelOptions } from "birpc";
import * as z from "zod";
import { AnteroomError, messageOf } from "../../model/errors";

const failureSchema = z.object({
  e: z.object({
    code: z.enum(["failed", "damaged", "invalid", "conflict", "denied"]),
    message: z.string(),
    stack: z.string().optional(),
  }),
});

/** Both ends of the channel. A structured clone would drop an error's code, so errors travel as data. */
export const WIRE: Pick<ChannelOptions, "serialize" | "deserialize" | "bind"> & { timeout: number } = {
  bind: "functions",
  // A call may wait for a lock or for Jev. A worker that has died is noticed by its exit.
  timeout: -1,

  serialize(message: { e?: unknown }): object {
    const { e: error } = message;
    if (error === undefined) return message;
    const code = error instanceof AnteroomError ? error.code : "failed";
    const stack = error instanceof Error ? error.stack : undefined;
    return { ...message, e: { code, message: messageOf(error), stack } };
  },

  deserialize(message: object): object {
    if (!("e" in message)) return message;
    const { code, message: text, stack } = failureSchema.parse(message).e;
    return { ...message, e: Object.assign(new AnteroomError(code, text), { stack }) };
  },
};
