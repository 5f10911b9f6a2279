import { CLI } from "../support/built";
import { inTurns, type Row, timed } from "./measure";
import { Repository, sourcePath } from "./repository";

export async function* hookRows(): AsyncGenerator<Row> {
  using repository = new Repository(1);
  repository.cli(["connect", "claude", "--hooks", "--yes"]);
  repository.write("../empty.js", "");
  const payload = JSON.stringify({
    session_id: "bench",
    cwd: repository.root,
    hook_event_name: "PreToolUse",
    tool_name: "Read",
    tool_input: { file_path: `${repository.root}/${sourcePath(0)}` },
  });
  const [ours, baseline] = await inTurns(
    31,
    () => timed(() => repository.exec(process.execPath, [CLI, "hook", "claude", "PreToolUse"], payload)),
    () => timed(() => repository.exec(process.execPath, ["../empty.js"], payload)),
  );
  yield {
    work: "Hook on a call that it does not hold, against bare Node",
    ours,
    baseline,
    unit: "ms",
    target: 1.3,
  };
}
