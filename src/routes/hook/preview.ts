import { isUtf8 } from "node:buffer";
import { isAbsolute, sep } from "node:path";
import type { Draft } from "../../edits/draft";
import { applyEdit, type Edit } from "../../edits/edit";
import type { Delta } from "../../model/change";
import { DEFAULT_FILE_MODE, type FileState, significantMode } from "../../model/file-state";
import type { Store } from "../../store/store";
import { WorkspaceDraft } from "../staging/draft";

/** How an agent's edit tools write, where that has been compared with the real agent. */
export interface EditingStyle {
  /** False where it has not, so that no preview counts as exact. */
  isKnown: boolean;
  /** Replacing a whole line by nothing also removes its line ending. */
  dropsEmptiedLine?: boolean;
  /** A patch keeps a file's CRLF. */
  patchKeepsCrlf?: boolean;
}

export interface Preview {
  deltas: Delta[];
  /** The agent would write these very bytes. If not, Anteroom writes them itself on a commit. */
  isExact: boolean;
}

/** Agents agree on plain UTF-8 with one kind of line ending. Beyond that, each goes its own way. */
type Style = "lf" | "crlf" | "other";

/** What an edit call would do to the workspace. Relative paths start at `cwd`. Writes nothing but blobs. */
export function preview(store: Store, cwd: string, edits: readonly Edit[], editing: EditingStyle): Preview {
  const staged = new WorkspaceDraft(store);
  const draft = seenFrom(cwd, staged);
  let isExact = editing.isKnown;
  for (const spelled of edits) {
    const entry = "path" in spelled ? draft.read(spelled.path) : undefined;
    const [edit, isSure] = asAgentWould(
      spelled,
      entry?.kind === "file" ? Buffer.from(entry.bytes) : undefined,
      editing,
    );
    applyEdit(draft, edit);
    isExact &&= isSure;
  }
  const deltas = staged.deltas();
  const isPatched = edits.some(({ kind }) => kind === "patch");
  return {
    deltas,
    isExact: isExact && (!isPatched || deltas.every((delta) => isPlainPatch(store, delta, editing))),
  };
}

function asAgentWould(edit: Edit, old: Buffer | undefined, editing: EditingStyle): [Edit, isSure: boolean] {
  switch (edit.kind) {
    case "write":
      return !old || styleOf(old) === "lf"
        ? [{ ...edit, exact: true }, !old || !String(edit.content).startsWith("\ufeff")]
        : [edit, false];
    case "replace": {
      const { path, oldText, newText } = edit;
      if (!old) return [oldText === "" ? { kind: "create", path, content: newText } : edit, true];
      const text = `\n${old.toString().replaceAll("\r\n", "\n")}`;
      // Some put back, or take away, a final newline that the edit changes.
      const keepsEnd = !text.endsWith(oldText) || oldText.endsWith("\n") === newText.endsWith("\n");
      const isPlain = keepsEnd && styleOf(old) !== "other" && !`${oldText}${newText}`.includes("\r");
      const mayDropLine =
        editing.dropsEmptiedLine &&
        newText === "" &&
        !oldText.endsWith("\n") &&
        text.includes(`${oldText}\n`);
      if (!mayDropLine) return [edit, isPlain];
      const isOneWholeLine =
        text.includes(`\n${oldText}\n`) && text.indexOf(oldText) === text.lastIndexOf(oldText);
      return isOneWholeLine ? [{ ...edit, oldText: `${oldText}\n` }, isPlain] : [edit, false];
    }
    case "patch":
      return [edit, !String(edit.patch).includes("\r")];
    default:
      return [edit, edit.kind !== "notebook"];
  }
}

/** The agents' patch tools end every file with one newline, and move a file by writing a new one. */
function isPlainPatch({ blobs }: Store, { before, after }: Delta, editing: EditingStyle): boolean {
  const isPlain = (state: FileState): boolean => {
    if (state.kind !== "file") return state.kind !== "symlink";
    const bytes = Buffer.from(blobs.read(state.blob));
    const style = styleOf(bytes);
    const endsInOneNewline = /[^\r\n]\r?\n$/.test(bytes.subarray(-3).toString());
    return endsInOneNewline && (style === "lf" || (style === "crlf" && editing.patchKeepsCrlf === true));
  };
  if (after.kind === "absent") return before.kind === "file";
  const losesMode =
    before.kind === "absent" && after.kind === "file" && significantMode(after.mode) !== DEFAULT_FILE_MODE;
  return !losesMode && isPlain(before) && isPlain(after);
}

function styleOf(bytes: Buffer): Style {
  const text = bytes.toString();
  if (!isUtf8(bytes) || /^\ufeff|\0/.test(text)) return "other";
  if (!text.includes("\r")) return "lf";
  return /(?<!\r)\n|\r(?!\n)/.test(text) ? "other" : "crlf";
}

function seenFrom(cwd: string, draft: Draft): Draft {
  // Not `resolve`, which would hide a ".." from the draft.
  const at = (path: string): string => (isAbsolute(path) ? path : `${cwd}${sep}${path}`);
  return {
    read: (path, options) => draft.read(at(path), options),
    write: (path, bytes, options) => draft.write(at(path), bytes, options),
    link: (path, target) => draft.link(at(path), target),
    remove: (path) => draft.remove(at(path)),
    move: (from, to) => draft.move(at(from), at(to)),
    isEmptyFolder: (path) => draft.isEmptyFolder(at(path)),
  };
}
