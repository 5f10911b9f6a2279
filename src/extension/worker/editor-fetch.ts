// The editor applies its proxy and certificate settings to `fetch` in the extension host, and not in a child
// process. So the worker's calls to Jev are made there.
import { randomUUID } from "node:crypto";
import type { Fetch } from "../../evidence/jev/proxy";
import { rootCause } from "../../model/errors";

type Headed = { headers: [string, string][] };

export interface EditorNetwork {
  post(
    id: string,
    url: string,
    sent: Headed & { body: string },
  ): Promise<Headed & { status: number; body: string }>;
  stopPost(id: string): void;
}

/** The editor's end. */
export function editorNetwork(): EditorNetwork {
  const underWay = new Map<string, AbortController>();
  return {
    async post(id, url, sent): ReturnType<EditorNetwork["post"]> {
      const stop = new AbortController();
      underWay.set(id, stop);
      try {
        const response = await fetch(url, {
          ...sent,
          method: "POST",
          redirect: "manual",
          signal: stop.signal,
        });
        return { status: response.status, headers: [...response.headers], body: await response.text() };
      } catch (error) {
        throw new Error(rootCause(error));
      } finally {
        underWay.delete(id);
      }
    },
    stopPost: (id): void => underWay.get(id)?.abort(),
  };
}

/** The worker's end. */
export function fetchIn(editor: EditorNetwork): Fetch {
  return (url, { headers, body, signal }) =>
    new Promise((resolve, reject) => {
      const id = randomUUID();
      signal?.throwIfAborted();
      signal?.addEventListener("abort", () => {
        editor.stopPost(id);
        reject(signal.reason);
      });
      editor
        .post(id, url, { headers: [...new Headers(headers)], body: String(body) })
        .then(({ body: text, ...head }) => resolve(new Response(text || null, head)))
        .catch(reject);
    });
}
