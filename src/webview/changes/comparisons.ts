import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../model/errors";
import type { ShownChange } from "../../model/panel-messages";
import type { Scope } from "../files";
import { usePanel } from "../panel";

/** Empty until they have been read. */
interface Comparisons {
  /** One list for each scope. */
  changes?: ShownChange[][];
  failure?: string;
}

export function useComparisons(scopes: readonly Scope[]): Comparisons {
  const { host, review } = usePanel();
  const key = JSON.stringify(scopes);
  const [read, setRead] = useState<Comparisons & { key: string }>();
  useEffect(() => {
    let isWanted = true;
    const replies = scopes.map((scope) =>
      host.ask({ type: "read-changes", id: review.id, ...scope }, "changes"),
    );
    Promise.all(replies).then(
      (all) => isWanted && setRead({ key, changes: all.map(({ changes }) => changes) }),
      (error) => isWanted && setRead({ key, failure: messageOf(error) }),
    );
    return (): void => {
      isWanted = false;
    };
  }, [key]);
  return read?.key === key ? read : {};
}
