import { join } from "node:path";
import { disk } from "../disk/disk";
import { type HeldPush, objectIdSchema } from "../model/git-work";
import { readGitFile } from "./copy";
import type { Git } from "./git";

/** Within a mirror's git directory. */
export const HELD_PUSHES = "held-pushes";
export const PUSH_TOOLS = "anteroom";

/**
 * A remote helper, as gitremote-helpers(7) describes them. It lists the remote's real refs, so that git refuses
 * what the remote would, and then writes each push down instead of sending it.
 */
const HELPER = `remote=$1 url=$2 is_dry=
record=$(git rev-parse --git-common-dir)/${HELD_PUSHES}
while read -r verb first second; do
  case $verb in
    capabilities) printf 'push\\noption\\n\\n' ;;
    option) [ "$first $second" = "dry-run true" ] && is_dry=1; echo ok ;;
    list)
      refs=$(unset GIT_CONFIG_PARAMETERS
        GIT_TERMINAL_PROMPT=0 git -c protocol.held.allow=never ls-remote --refs -- "$url" </dev/null 2>/dev/null) ||
        refs=$(git for-each-ref --format='%(objectname)%09refs/heads/%(refname:lstrip=3)' "refs/remotes/$remote/")
      printf '%s\\n' "$refs" | awk 'NF { print $1, $2 } END { print "" }' ;;
    push)
      source=\${first%:*} ref=\${first##*:} to=
      source=\${source#+}
      [ -z "$source" ] || to=$(git rev-parse --verify "$source")
      from=$(printf '%s\\n' "$refs" | awk -v ref="$ref" '$2 == ref { print $1 }')
      [ -n "$is_dry" ] || printf '%s\\t%s\\t%s\\t%s\\n' "$remote" "$ref" "$to" "$from" >>"$record"
      [ -n "$is_dry" ] || echo "Anteroom is holding this push. $ref is not on the remote until the user has reviewed it." >&2
      answers="\${answers}ok $ref
" ;;
    '') [ -n "$answers" ] || exit 0; printf '%s\\n' "$answers"; answers= ;;
  esac
done
`;

/** No setting redirects a push URL that the agent adds later, so this does that just before each push. */
const WRAPPER = `#!/bin/sh
own=\${0%/*}:
case $PATH in *"$own"*) PATH=\${PATH%%"$own"*}\${PATH#*"$own"} ;; esac
case " $* " in *" push "*) ;; *) exec git "$@" ;; esac
folder=. previous=
for word; do
  [ "$word" = push ] && break
  [ "$previous" = -C ] && case $word in /*) folder=$word ;; *) folder=$folder/$word ;; esac
  previous=$word
done
git -C "$folder" config alias.remote-held >/dev/null 2>&1 || exec git "$@"
while read -r _ url; do
  case $url in '' | held::*) ;; *) set -- -c "url.held::$url.insteadOf=$url" "$@" ;; esac
done <<URLS
$(git -C "$folder" config --get-regexp '^remote\\..*\\.pushurl$')
URLS
exec git "$@"
`;

/** Makes every push from a mirror, and from its worktrees, go to the helper. Fetches are left alone. */
export function holdPushes(gitFolder: string, real: Git): void {
  const tools = join(gitFolder, PUSH_TOOLS);
  disk.ensureFolder(tools);
  disk.create(join(tools, "hold-push"), [Buffer.from(HELPER)]);
  disk.create(join(tools, "git"), [Buffer.from(WRAPPER)], 0o700);
  const config = join(gitFolder, "config");
  const urls = real.lines(["remote", "-v"]).flatMap((line) => {
    const [, name, url] = /^(.+)\t(.+) \(push\)$/.exec(line) ?? [];
    return name && url ? [`[remote ${quoted(name)}]\n\tpushurl = ${quoted(`held::${url}`)}`] : [];
  });
  const helper = `!sh "$(git rev-parse --git-common-dir)/${PUSH_TOOLS}/hold-push"`;
  const holding = [
    ...urls,
    '[url "held::"]\n\tpushInsteadOf =',
    `[alias]\n\tremote-held = ${quoted(helper)}`,
  ];
  const kept = readGitFile(config).replace(/^\s*pushurl\s*=.*$/gim, "");
  disk.remove(config);
  disk.append(config, `${kept}\n${holding.join("\n")}\n[protocol "held"]\n\tallow = always\n`);
}

/** The last push to each ref. `git` is a copy of `gitFolder`. */
export function heldPushes(git: Git, gitFolder: string): HeldPush[] {
  const pushes = new Map<string, HeldPush>();
  for (const line of readGitFile(join(gitFolder, HELD_PUSHES)).split("\n")) {
    const [named = "", ref = "", ...ids] = line.split("\t");
    if (!ref.startsWith("refs/")) continue;
    const remote = named.replace(/^held::/, "").replace(/\/\/[^/@]*@/, "//");
    const [to, from] = ids.map((id) => objectIdSchema.safeParse(id).data);
    const isAhead =
      from && to && ref.startsWith("refs/heads/") && git.bytes(["merge-base", "--is-ancestor", from, to]);
    pushes.set(`${remote} ${ref}`, { remote, ref, to, from, isForced: from !== undefined && !isAhead });
  }
  return [...pushes.values()];
}

/** For a configuration file. */
export function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, "\\$&")}"`;
}
