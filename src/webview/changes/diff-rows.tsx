import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { DiffLine } from "../../model/file-diff";
import type { ReviewFile } from "../files";
import { usePanel } from "../panel";
import { isAt } from "./blocks";
import { Code } from "./code";
import { tokensOf } from "./highlight";
import { RemarkNote } from "./remarks";
import { linesOf, type Row } from "./rows";

const SIGNS: Record<DiffLine["kind"], string> = { context: "", added: "+", removed: "−" };

interface Props {
  file: ReviewFile;
  rows: Row[];
  passage: readonly DiffLine[];
}

export function DiffRows({ file, rows, passage }: Props): JSX.Element {
  const { act, review } = usePanel();
  const { path } = file.change;

  const opens = (side?: "before"): boolean => file.shows === "whole" || (file.shows === "since" && !side);

  // The keyboard reaches the editor from each hunk, so the numbers stay out of the tab order.
  function number(line: number | undefined, side?: "before"): JSX.Element {
    if (line === undefined || !opens(side)) return <span class="number">{line}</span>;
    return (
      <button
        type="button"
        class="number"
        tabIndex={-1}
        title="Open in the editor, to comment or edit"
        onClick={(): void => act({ type: "open-file", path, line, side })}
      >
        {line}
      </button>
    );
  }

  function cell(row: Row, side: "before" | "after"): JSX.Element {
    const line = row[side];
    if (!line) return <div class="line blank" />;
    return (
      <div class={`line ${line.kind}`}>
        {(row.only || side === "before") && number(line.oldLine, "before")}
        {(row.only || side === "after") && number(line.newLine)}
        <span class="sign">{SIGNS[line.kind]}</span>
        <Code
          line={line}
          other={side === "before" ? row.after : row.before}
          tokens={tokensOf(line, passage, path)}
        />
      </div>
    );
  }

  // Scrolling and ticking render the list again, and must not compare every line's words again.
  return useMemo(
    () => (
      <>
        {rows.map((row) => [
          row.only ? (
            cell(row, row.only)
          ) : (
            <div key="pair" class="pair">
              {cell(row, "before")}
              {cell(row, "after")}
            </div>
          ),
          file.remarks
            .filter((remark) => linesOf(row).some((line) => isAt(remark, line, file)))
            .map((remark, index) => <RemarkNote key={index} file={file} remark={remark} />),
        ])}
      </>
    ),
    [rows, file, review.digest],
  );
}
