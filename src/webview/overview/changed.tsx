import type { JSX } from "preact";
import { isHeld } from "../../model/states";
import { printable } from "../../model/text";
import { Button, Icon, ShortList } from "../controls";
import { KindIcon, LineCounts, PathLabel } from "../labels";
import { ActionButton, usePanel } from "../panel";
import { Plain } from "../plain";
import { Section } from "./section";

export function Changed(): JSX.Element {
  const { review, files, marks, reveal } = usePanel();
  const canInclude = isHeld(review.state) || review.state === "empty";
  return (
    <Section title="Files">
      {files.length === 0 ? (
        <p class="muted">None changed.</p>
      ) : (
        <ShortList items={files} first={6}>
          {({ change }): JSX.Element => (
            <>
              <KindIcon kind={change.kind} />
              <Button
                look="link"
                label={`Go to ${printable(change.path)}`}
                onClick={(): void => reveal(change)}
              >
                <PathLabel path={change.path} />
              </Button>
              <LineCounts {...change} />
              {isHeld(review.state) && marks.news.has(change.path) && <span class="tag note">new</span>}
            </>
          )}
        </ShortList>
      )}
      {canInclude && review.includable.length > 0 && (
        <ShortList items={review.includable} first={2}>
          {(path): JSX.Element => (
            <>
              <Icon name="diff-ignored" />
              <p class="muted">
                <Plain text={path} /> changed too, but git ignores it.{" "}
                <ActionButton
                  look="link"
                  label={`Include ${printable(path)}`}
                  action={{ type: "include", path }}
                >
                  Include
                </ActionButton>
              </p>
            </>
          )}
        </ShortList>
      )}
    </Section>
  );
}
