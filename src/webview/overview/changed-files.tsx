import type { JSX } from "preact";
import type { ShownChange } from "../../model/panel-messages";
import { isHeld } from "../../model/states";
import { printable } from "../../model/text";
import { Button, ShortList } from "../controls";
import { KindIcon, LineCounts, PathLabel } from "../labels";
import { usePanel } from "../panel";
import { Section } from "./section";

export function ChangedFiles(): JSX.Element {
  const { review, files, marks, reveal } = usePanel();
  const link = ({ path }: ShownChange): JSX.Element => (
    <Button look="link" label={`Go to ${printable(path)}`} onClick={(): void => reveal({ path })}>
      <PathLabel path={path} />
    </Button>
  );
  return (
    <Section title="Files">
      {files.length === 0 ? (
        <p class="muted">None changed.</p>
      ) : (
        <ShortList items={files} first={20}>
          {({ change }): JSX.Element => (
            <>
              <KindIcon kind={change.kind} />
              {link(change)}
              <LineCounts {...change} />
              {isHeld(review.state) && marks.news.has(change.path) && <span class="tag note">new</span>}
            </>
          )}
        </ShortList>
      )}
    </Section>
  );
}
