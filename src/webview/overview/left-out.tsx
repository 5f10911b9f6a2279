import type { JSX } from "preact";
import { isHeld } from "../../model/states";
import { count, listSome } from "../../model/text";
import { usePanel } from "../panel";
import { Plain } from "../plain";
import { includableRows } from "./ignored";
import { Summary } from "./section";

/** What the agent did that is not among the ticked files. */
export function LeftOut(): JSX.Element {
  const { review } = usePanel();
  const ignored = includableRows(review);
  const escaped = review.effects.filter(({ mark }) => mark === "not-held").length;
  const pushes = isHeld(review.state) ? (review.git?.pushes ?? []) : [];
  const lossy = pushes.filter(({ to, isForced }) => isForced || to === undefined).length;
  return (
    <>
      {escaped > 0 && (
        <Summary icon="unlock" tone="warn" link="See the ledger" tab="ledger">
          {count(escaped, "effect was", "effects were")} not held, and may already have changed things.
        </Summary>
      )}
      {pushes.length > 0 && (
        <Summary icon="repo-push" tone={lossy > 0 ? "warn" : ""} link="See the pushes">
          {count(pushes.length, "push is", "pushes are")} held
          {lossy > 0 && `, of which ${lossy} would overwrite or delete a branch`}.
        </Summary>
      )}
      {ignored.length > 0 && (
        <Summary icon="diff-ignored" link="See the files">
          {count(
            ignored.reduce((sum, { files }) => sum + files, 0),
            "ignored file",
          )}{" "}
          changed too, and will stay out unless included:{" "}
          <Plain text={listSome(ignored.map(({ path, isFolder }) => (isFolder ? `${path}/` : path)))} />.
        </Summary>
      )}
    </>
  );
}
