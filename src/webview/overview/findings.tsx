import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { pathsOf } from "../../model/change";
import { type Finding, isSelfEvident, worstFirst } from "../../model/finding";
import { AddAsComment } from "../comments";
import { Button, Icon, ShortList } from "../controls";
import type { ReviewFile } from "../files";
import { SeverityIcon } from "../labels";
import { usePanel } from "../panel";
import { Plain, Sentence } from "../plain";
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
        <Sentence text={finding.message} />{" "}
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

function FindingList({ findings, first }: { findings: Finding[]; first: number }): JSX.Element {
  return (
    <ShortList items={findings} first={first}>
      {(finding): JSX.Element => <FindingEntry finding={finding} />}
    </ShortList>
  );
}

/** Denials and warnings. A note stands beside its line, and in the details. */
export function Findings(): JSX.Element {
  const { findings } = usePanel().review;
  const serious = useMemo(
    () => worstFirst(findings).filter(({ severity }) => severity !== "note"),
    [findings],
  );
  return (
    <section aria-label="Findings">
      {serious.length > 0 ? (
        <FindingList findings={serious} first={3} />
      ) : (
        <p class="entry">
          <Icon name="check" tone="good" /> No rule warns of anything.
        </p>
      )}
    </section>
  );
}

export function Notes(): JSX.Element | null {
  const { findings } = usePanel().review;
  const notes = findings.filter((finding) => finding.severity === "note" && !isSelfEvident(finding));
  if (notes.length === 0) return null;
  return (
    <Section title="Notes">
      <FindingList findings={notes} first={10} />
    </Section>
  );
}
