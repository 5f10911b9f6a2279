import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { isHeld } from "../../model/states";
import { count } from "../../model/text";
import { Button } from "../controls";
import type { View } from "../memory";
import { usePanel } from "../panel";
import type { Listing } from "./listing";

/** Chooses which changes are listed, and says so when the choice or the filter hides any that are new. */
export function ViewPicker({ listing }: { listing: Listing }): JSX.Element {
  const { review, marks, show } = usePanel();
  const { lastRound } = review.marks;
  const isOpen = isHeld(review.state);
  const news = isOpen ? marks.news.size : 0;
  const hidden = useMemo(
    () =>
      news -
      listing.covered.filter((file) => listing.wholeOf(file) && marks.news.has(file.change.path)).length,
    [listing.covered, marks.news, news],
  );

  const views = new Map<string, View>([["All changes", { kind: "all" }]]);
  if (news > 0 || listing.view.kind === "news") views.set("New since you looked", { kind: "news" });
  if (isOpen && lastRound) views.set("Since your review", { kind: "round" });
  if (listing.view.kind === "turn") views.set(`Turn ${listing.view.turn}`, listing.view);
  if (listing.view.kind === "commit") views.set(`Git commit ${listing.view.id.slice(0, 7)}`, listing.view);
  const chosen = [...views].find(([, { kind }]) => kind === listing.view.kind);
  return (
    <>
      {hidden > 0 && listing.reading && (
        <Button look="link" onClick={(): void => show({ kind: "news" })}>
          {count(hidden, "new file")} not listed
        </Button>
      )}
      {views.size > 1 && (
        <select
          aria-label="Changes to list"
          title="Commit writes all that is ticked, listed or not"
          value={chosen?.[0]}
          onChange={({ currentTarget }): void => show(views.get(currentTarget.value) ?? listing.view)}
        >
          {[...views.keys()].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
    </>
  );
}
