import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Button, Icon } from "../controls";
import { usePanel } from "../panel";
import { Prose } from "../plain";

const ENDING_CHARACTERS = 160;

/** Its end is what shows, as that is where an agent asks its question. */
export function ClosingMessage(): JSX.Element | null {
  const { closingMessage = "", state } = usePanel().review;
  const [isOpened, setOpened] = useState(false);
  const text = closingMessage.trim();
  if (text === "") return null;
  const ending = text.slice(text.lastIndexOf("\n") + 1).slice(-ENDING_CHARACTERS);
  const isCut = ending !== text && state !== "empty";
  return (
    <section aria-label="The agent's last words">
      <div class="entry">
        <Icon name="comment" tone="muted" />
        <p class="closing-message">
          <span class="muted">The agent said: </span>
          <Prose text={isCut && !isOpened ? `…${ending}` : text} />{" "}
          {isCut && (
            <Button look="link" onClick={(): void => setOpened(!isOpened)}>
              {isOpened ? "Show less" : "Show the whole message"}
            </Button>
          )}
        </p>
      </div>
    </section>
  );
}
