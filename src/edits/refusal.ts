import { AnteroomError } from "../model/errors";
import { printable, shorten } from "../model/text";

/** `place` is a path, or "the patch". The cause says enough for an agent to correct itself. */
export function refusal(place: string, cause: string): AnteroomError {
  return new AnteroomError("invalid", `${printable(shorten(place, 300))}: ${cause}`);
}

export function quote(text: string): string {
  return `"${printable(shorten(text, 160)).replaceAll("\t", "\\t")}"`;
}
