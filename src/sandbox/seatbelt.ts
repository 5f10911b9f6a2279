import type { Bounds, Confinement } from "./confine";
import { foldersAbove } from "./folders";

/** The sandbox of macOS. The last rule that matches wins. Paths go in as parameters, so that none is read as a rule. */
export function seatbelt({ guarded, allowed }: Bounds): Confinement {
  const paths: string[] = [];
  const rules = (action: string, filter: string, folders: Iterable<string>): string[] =>
    [...folders].map((folder) => `(${action} (${filter} (param "P${paths.push(folder) - 1}")))`);
  const profile = [
    "(version 1)",
    "(allow default)",
    // A sandbox starts no set-uid program, and agents list their own processes with this one.
    '(allow process-exec (with no-sandbox) (literal "/bin/ps"))',
    ...rules("deny file-write*", "subpath", guarded),
    ...rules("allow file-write*", "subpath", allowed),
    // Rules go by name, so renaming a folder would take all that is below it out of them.
    ...rules("deny file-write-unlink", "literal", foldersAbove(guarded)),
  ].join("\n");
  const parameters = paths.map((path, index) => `-DP${index}=${path}`);
  return {
    name: "Seatbelt",
    prefix: ["/usr/bin/sandbox-exec", "-p", profile, ...parameters, "--"],
    [Symbol.dispose]: (): void => undefined,
  };
}
