import { useMemo, useState } from "preact/hooks";
import { messageOf } from "../model/errors";
import type { CommentDraft } from "../model/marks";
import type { MarkChange, ShownReview } from "../model/panel-messages";
import type { ReviewFile } from "./files";
import type { Host } from "./host";
import { type Unticked, withFiles, withHunk } from "./ticks";

/** The store's ticks and viewed marks, as they will be once it has taken those that are on their way. */
export interface ReviewerMarks {
  unticked: Unticked;
  viewed: ReadonlySet<string>;
  news: ReadonlySet<string>;
  tickFiles(files: readonly ReviewFile[], isTicked: boolean): void;
  tickHunk(file: ReviewFile, hunk: number, isTicked: boolean): void;
  setViewed(file: ReviewFile, isViewed: boolean): void;
  setSeen(paths: string[]): void;
  setComment(draft: CommentDraft): void;
}

type Checked = Pick<ReviewerMarks, "unticked" | "viewed">;

/** A click shows at once. If the store refuses it, it is taken back. */
interface OnItsWay {
  digest: string;
  apply(checked: Checked): Partial<Checked>;
}

export function useMarks(host: Host, review: ShownReview, onFailure: (why: string) => void): ReviewerMarks {
  const { id, digest, marks } = review;
  const [onTheirWay, setOnTheirWay] = useState<readonly OnItsWay[]>([]);
  const news = useMemo(() => new Set(marks.news.map(({ path }) => path)), [marks]);
  const checked = useMemo(() => {
    const stored: Checked = {
      unticked: new Map(marks.unticked.map((entry) => [entry.path, entry])),
      viewed: new Set(marks.viewed),
    };
    for (const each of onTheirWay) if (each.digest === digest) Object.assign(stored, each.apply(stored));
    return stored;
  }, [marks, digest, onTheirWay]);

  function store(change: MarkChange, apply: OnItsWay["apply"] = (): Partial<Checked> => ({})): void {
    const own = { digest, apply };
    setOnTheirWay((all) => [...all, own]);
    host
      .ask({ type: "mark", id, digest, change }, "marked")
      .catch((error: unknown) => onFailure(`Your mark was not stored. ${messageOf(error)}`))
      .finally(() => setOnTheirWay((all) => all.filter((each) => each !== own)));
  }

  return {
    ...checked,
    news,
    tickFiles(files, isTicked): void {
      if (files.length === 0) return;
      const parts = files.map(({ change }) => ({ path: change.path }));
      store({ kind: "tick", parts, isTicked }, ({ unticked }) => ({
        unticked: withFiles(unticked, files, isTicked),
      }));
    },
    tickHunk(file, hunk, isTicked): void {
      store(
        { kind: "tick", parts: [{ path: file.change.path, hunks: [hunk] }], isTicked },
        ({ unticked }) => ({
          unticked: withHunk(unticked, file, hunk, isTicked),
        }),
      );
    },
    setViewed({ change: { path } }, isViewed): void {
      store({ kind: "viewed", paths: [path], isViewed }, ({ viewed }) => ({
        viewed: new Set(isViewed ? [...viewed, path] : [...viewed].filter((other) => other !== path)),
      }));
    },
    setSeen: (paths) => store({ kind: "seen", paths }),
    setComment: (draft) => store({ kind: "comment", draft }),
  };
}
