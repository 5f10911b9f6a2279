import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../../model/errors";
import type { ShownChange } from "../../model/panel-messages";
import type { Reading } from "../../model/reading";
import type { ReviewFile, Scope } from "../files";
import { usePanel } from "../panel";

/** Empty until it has come. */
interface Answer<Value> {
  value?: Value;
  failure?: string;
}

const UNFOLDED: Reading = { files: [], folds: [] };

/** Asks once for each `key`. A change of `occasion` asks again, and the old answer stands meanwhile. */
export function useAnswer<Value>(key: string, ask: () => Promise<Value>, occasion?: string): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value> & { key: string }>();
  useEffect(() => {
    let isWanted = true;
    ask().then(
      (value) => isWanted && setAnswer({ key, value }),
      (error) => isWanted && setAnswer({ key, failure: messageOf(error) }),
    );
    return (): void => {
      isWanted = false;
    };
  }, [key, occasion]);
  return answer?.key === key ? answer : {};
}

/** One list of changes for each scope. */
export function useComparisons(scopes: readonly Scope[]): Answer<ShownChange[][]> {
  const { host, review } = usePanel();
  const read = async (scope: Scope): Promise<ShownChange[]> =>
    (await host.ask({ type: "read-changes", id: review.id, ...scope }, "changes")).changes;
  return useAnswer(JSON.stringify(scopes), () => Promise.all(scopes.map(read)));
}

/** The order and the folds of compared files, once both are known. If they cannot be had, nothing is folded. */
export function useReading(files: readonly ReviewFile[] | undefined): Reading | undefined {
  const { host, review } = usePanel();
  const { id, digest, findings, conflicts, marks } = review;
  const parts = useMemo(
    () =>
      [...Map.groupBy(files ?? [], ({ scope }) => scope)].map(([scope, own]) => ({
        ...scope,
        paths: own.map(({ change }) => change.path),
      })),
    [files],
  );
  const [key, remarks] = useMemo(
    () => [JSON.stringify(parts), JSON.stringify([findings, conflicts, marks.comments])],
    [parts, review],
  );
  const read = async (): Promise<Reading> =>
    parts.length === 0
      ? UNFOLDED
      : (await host.ask({ type: "read-folds", id, digest, parts }, "reading")).reading;
  const { value, failure } = useAnswer(key, read, remarks);
  return files && (failure === undefined ? value : UNFOLDED);
}
