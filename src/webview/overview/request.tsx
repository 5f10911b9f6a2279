import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { shorten } from "../../model/text";
import { hasEndedBadly } from "../../model/transaction";
import { Button } from "../controls";
import { Time } from "../labels";
import { usePanel } from "../panel";
import { Prose } from "../plain";
import { progressWords, routeName } from "./route-words";

const OPENING_CHARACTERS = 160;
const OPENING_LINES = 2;

export function Request(): JSX.Element {
  const { review, actions } = usePanel();
  const { request, splitFrom } = review;
  const [isWhole, setWhole] = useState(false);
  const text = request?.text.trim() ?? "";
  const opening = shorten(text.split(/\r?\n/, OPENING_LINES).join("\n"), OPENING_CHARACTERS);
  const isCut = opening !== text.replaceAll("\r\n", "\n");
  return (
    <section class="request" aria-label="Request">
      <h1 class={text === "" ? "muted" : isWhole ? "whole" : ""}>
        {text === "" ? "No request was recorded" : <Prose text={isWhole ? text : opening} />}
      </h1>
      <p class="muted">
        {isCut && (
          <>
            <Button look="link" onClick={(): void => setWhole(!isWhole)}>
              {isWhole ? "Show less" : "Show the whole request"}
            </Button>
            {" · "}
          </>
        )}
        {request &&
          (request.source === "user" ? "Your request · " : "The agent's own account, not your words · ")}
        {routeName(review)} ·{" "}
        <span class={hasEndedBadly(review) ? "tag deny" : ""}>{progressWords(review)}</span> · {review.id},
        revision {review.revision} · <Time at={review.updatedAt} />
        {splitFrom && (
          <>
            {" · "}
            <Button look="link" onClick={(): void => actions.start({ type: "show-review", id: splitFrom })}>
              Left from a partial commit
            </Button>
          </>
        )}
      </p>
    </section>
  );
}
