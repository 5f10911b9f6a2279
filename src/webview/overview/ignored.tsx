import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { IgnoredFile, IgnoredRow } from "../../model/change";
import type { ShownReview } from "../../model/panel-messages";
import { isHeld } from "../../model/states";
import { count, printable } from "../../model/text";
import { useAnswer } from "../changes/comparisons";
import { Button, Icon, ShortList } from "../controls";
import { ActionButton, usePanel } from "../panel";
import { Plain } from "../plain";
import { Section } from "./section";

const SHOWN_AT_FIRST = 30;

interface Props {
  row: IgnoredRow;
  /** The folder that it is listed in. */
  parent: string;
  /** All that are in the row, once they have been read. */
  files?: readonly IgnoredFile[];
}

export function includableRows({ state, ignoredRows }: ShownReview): IgnoredRow[] {
  return isHeld(state) || state === "empty" ? ignoredRows : [];
}

/** One row for each ignored folder or single file that the agent changed. */
export function Ignored(): JSX.Element | null {
  const rows = includableRows(usePanel().review);
  if (rows.length === 0) return null;
  return (
    <Section title="Ignored files">
      <p class="muted">Try and checks have these. Commit writes only those that you include.</p>
      <ShortList items={rows} first={10} class="ignored">
        {(row): JSX.Element => <Row key={row.path} row={row} parent="" />}
      </ShortList>
    </Section>
  );
}

function Row({ row, parent, files }: Props): JSX.Element {
  const { ignored, reveal } = usePanel();
  const [isOpen, setOpen] = useState(false);
  const { path, isFolder } = row;
  const name = (
    <Plain text={`${parent === "" ? path : path.slice(parent.length + 1)}${isFolder ? "/" : ""}`} />
  );
  const hasDiff = ignored.some(({ change }) => change.path === path);
  return (
    <>
      <div class="entry">
        {isFolder ? (
          <button
            type="button"
            class="button quiet opener"
            aria-expanded={isOpen}
            onClick={(): void => setOpen(!isOpen)}
          >
            <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
            {name} <span class="muted">{count(row.files, "file")}</span>
          </button>
        ) : (
          <>
            <Icon name="diff-ignored" />
            {hasDiff ? (
              <Button
                look="link"
                label={`Go to ${printable(path)}`}
                onClick={(): void => reveal({ path, unfolds: true })}
              >
                {name}
              </Button>
            ) : (
              name
            )}
            {files?.[0]?.isDeleted && <span class="tag">deleted</span>}
          </>
        )}
        <ActionButton
          look="link"
          label={`Include the ignored ${printable(path)}`}
          hint="Add it to what Commit writes"
          action={{ type: "include", path }}
        >
          Include
        </ActionButton>
      </div>
      {isOpen && (files ? <Contents folder={path} files={files} /> : <ContentsFromHost row={row} />)}
    </>
  );
}

function ContentsFromHost({ row: { path, files: total } }: Pick<Props, "row">): JSX.Element {
  const { host, review } = usePanel();
  const { id, digest } = review;
  const ask = async (): Promise<readonly IgnoredFile[]> =>
    (await host.ask({ type: "read-ignored", id, digest, path }, "ignored")).files;
  const { value: files, failure = "Reading…" } = useAnswer(path, ask, `${id} ${digest} ${total}`);
  return files ? <Contents folder={path} files={files} /> : <p class="muted">{failure}</p>;
}

/** One level at a time, as a folder of packages has too many files to read through. */
function Contents({ folder, files }: { folder: string; files: readonly IgnoredFile[] }): JSX.Element {
  const children = Map.groupBy(
    files.filter(({ path }) => path !== folder),
    ({ path }) => path.slice(folder.length + 1).split("/", 1)[0],
  );
  const rows = [...children].map(([name, inside]) => {
    // A folder with one file is no use to open.
    const path = inside.length === 1 && inside[0] ? inside[0].path : `${folder}/${name}`;
    return { row: { path, files: inside.length, isFolder: inside.length > 1 }, files: inside };
  });
  return (
    <ShortList items={rows} first={SHOWN_AT_FIRST} class="ignored">
      {(each): JSX.Element => <Row key={each.row.path} {...each} parent={folder} />}
    </ShortList>
  );
}
