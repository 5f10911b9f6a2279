import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Finding } from "../../model/finding";
import { count } from "../../model/text";
import { AddAsComment } from "../comments";
import { Button, Icon, ShortList } from "../controls";
import { bySeverity, pathsOf, type ReviewFile } from "../files";
import { SeverityIcon } from "../labels";
import { usePanel } from "../panel";
import { Plain } from "../plain";
import { Section } from "./section";

function FindingEntry({ finding }: { finding: Finding }): JSX.Element {
  const { files, ignored, reveal, show } = usePanel();
  const isIn = ({ change }: ReviewFile): boolean => pathsOf(change).includes(finding.path);
  const file = files.find(isIn) ?? ignored.find(isIn);
  const { commit } = finding;
  const open = commit
    ? (): void => show({ kind: "commit", id: commit })
    : file && ((): void => reveal({ path: file.change.path, remark: finding }));
  const where = (
    <Plain text={finding.line === undefined ? finding.path : `${finding.path}:${finding.line}`} />
  );
  return (
    <>
      <SeverityIcon severity={finding.severity} />
      <p class="grows">
        <Plain text={finding.message} />{" "}
        {open ? (
          <Button look="link" onClick={open}>
            {where}
          </Button>
        ) : (
          <span class="muted">{where}</span>
        )}{" "}
        {file?.shows === "ignored" && <span class="tag">not included</span>}
      </p>
      {file?.shows === "whole" && <AddAsComment finding={finding} change={file.change} />}
    </>
  );
}

export function Findings(): JSX.Element {
  const { review, note } = usePanel();
  const findings = useMemo(() => review.findings.toSorted(bySeverity), [review]);
  const escaped = review.effects.filter(({ mark }) => mark === "not-held").length;

  function showLedger(): void {
    note({ tab: "ledger" });
    document.getElementById("tab-ledger")?.focus();
  }

  return (
    <Section title="Findings">
      {findings.length === 0 ? (
        <p class="entry muted">
          <Icon name="check" /> No rule found anything.
        </p>
      ) : (
        <ShortList items={findings} first={5}>
          {(finding): JSX.Element => <FindingEntry finding={finding} />}
        </ShortList>
      )}
      {escaped > 0 && (
        <div class="entry">
          <Icon name="unlock" tone="warn" />
          <p>
            {count(escaped, "effect was", "effects were")} not held, and may already have changed things.{" "}
            <Button look="link" onClick={showLedger}>
              See the ledger
            </Button>
          </p>
        </div>
      )}
    </Section>
  );
}
