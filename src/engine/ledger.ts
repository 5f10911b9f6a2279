// What the events of a log say in words: to the reviewer in the ledger, and to the agent as news.
import type { Effect, NewEffect } from "../model/effect";
import type { TaskEvent } from "../model/events";
import type { TaskRequest } from "../model/transaction";

const LEDGER_ORIGINS = { user: "reviewer", jev: "anteroom", agent: "agent" } as const;

export function effectsOf(event: TaskEvent): readonly NewEffect[] {
  switch (event.type) {
    case "noted":
    case "left-out":
      return event.effects;
    case "joined":
      return event.preamble;
    case "asked":
      return [requestEffect(event.request)];
    case "marked":
      return event.mark.kind === "round" ? [effect("comment", "reviewer", event.mark.text)] : [];
    case "moved":
      return [effect("revision", "reviewer", event.summary)];
    case "revised": {
      const origin = event.revision.author === "reviewer" ? "reviewer" : "anteroom";
      return event.summary ? [effect("revision", origin, event.summary)] : [];
    }
    case "decided":
      return [
        ...(event.past ?? []).map((concern) => effect("decision", "reviewer", `Went past this. ${concern}`)),
        effect("decision", LEDGER_ORIGINS[event.by], event.summary),
      ];
    case "pushed":
      return [effect("git", "reviewer", `Pushed ${event.ref} to ${event.remote}`)];
    case "reopened":
      return event.by === "user"
        ? [effect("decision", "reviewer", event.summary)]
        : [effect("refusal", "anteroom", event.summary)];
    default:
      return [];
  }
}

export function requestEffect({ text, source }: TaskRequest): NewEffect {
  return effect("request", source, text);
}

function effect(kind: Effect["kind"], origin: Effect["origin"], summary: string): NewEffect {
  return { kind, origin, summary };
}

/** Something that the reviewer did, and that the agent should hear of. */
export interface News {
  index: number;
  transaction: string;
  kind: "decision" | "edit" | "request";
  text: string;
}

export function newsIn(event: TaskEvent): Pick<News, "kind" | "text"> | undefined {
  if (event.type === "decided" || (event.type === "reopened" && event.by === "user"))
    return { kind: "decision", text: event.summary };
  if (event.type === "revised" && event.revision.author === "reviewer" && event.summary)
    return { kind: event.asksAgent ? "request" : "edit", text: event.summary };
  if (event.type === "pushed") return { kind: "decision", text: `Pushed ${event.ref} to ${event.remote}.` };
  if (event.type === "marked" && event.mark.kind === "round")
    return { kind: "request", text: event.mark.text };
  return undefined;
}
