import { sep } from "node:path";
import type { Place } from "../../routes/run/reporter";
import { OPENCODE_COMMAND } from "../agent-process";
import { IDLE_EVENT } from "../names";
import type { HookCommand } from "./adapter";
import { shellWordsFor } from "./hook-config";

const EVENTS = [
  "session.created",
  "chat.message",
  "tool.execute.after",
  "session.idle",
  "tool.execute.before",
];

/**
 * opencode has no command hooks, so this plugin runs the same commands as the other agents do. In a guarded
 * run, which has a `place`, it holds nothing.
 */
export function opencodePlugin(hook: HookCommand, place?: Place): string {
  const onlyIn = place && place.seen !== place.real ? place.seen + sep : null;
  const commands = Object.fromEntries(
    [...EVENTS, IDLE_EVENT].map((event) => [event, shellWordsFor(hook(event))]),
  );
  return `// Written by Anteroom. "anteroom disconnect opencode" removes it.
import { execFile, spawnSync } from "node:child_process";
import { sep } from "node:path";

const COMMANDS = ${JSON.stringify(commands, null, 2)};
const ONLY_IN = ${JSON.stringify(onlyIn)};

export const Anteroom = async ({ directory: cwd, client }) => {
  const subagents = new Set();
  const replies = new Map();
  const choices = new Map();
  const failed = new Set();
  const from = (sessionID) => (subagents.has(sessionID) ? { agent_id: sessionID } : {});
  const run = (event, payload) =>
    new Promise((resolve, reject) => {
      const [program, ...args] = COMMANDS[event];
      const done = (error, stdout, stderr) => (error ? reject(new Error(stderr || error.message)) : resolve(stdout));
      const { stdin } = execFile(program, args, { cwd, maxBuffer: Infinity }, done);
      stdin.on("error", () => {}).end(JSON.stringify({ ...payload, cwd }));
    }).then((stdout) => JSON.parse(stdout.trim() || "{}"));
  const report = (event, payload) => run(event, payload).catch(() => ({}));
  // opencode does not wait for its event handlers, and may be about to exit.
  const reportNow = (event, payload) =>
    spawnSync(COMMANDS[event][0], COMMANDS[event].slice(1), { cwd, input: JSON.stringify({ ...payload, cwd }) });
  const listen = async (id) => {
    const { prompt: text } = await report("${IDLE_EVENT}", { properties: { sessionID: id } });
    const body = { ...choices.get(id), parts: [{ type: "text", text }] };
    if (text) await client.session.promptAsync({ path: { id }, body });
  };

  return {
    async "shell.env"(_input, output) {
      output.env.${OPENCODE_COMMAND} = "1";
    },
    async "chat.message"(input, output) {
      if (ONLY_IN && !(cwd + sep).startsWith(ONLY_IN))
        throw new Error(\`This conversation works in \${cwd}, where Anteroom cannot hold its edits. Resume it with --session \${input.sessionID}\`);
      // A turn that Anteroom starts keeps the agent and the model that the user chose.
      choices.set(input.sessionID, { agent: output.message.agent, model: input.model, variant: input.variant });
      replies.delete(input.sessionID);
      failed.delete(input.sessionID);
      const { context } = await report("chat.message", { input, output, ...from(input.sessionID) });
      const last = output.parts.at(-1);
      if (!context || !last) return;
      const { messageID, sessionID } = last;
      output.parts.push({ id: last.id + "a", messageID, sessionID, type: "text", text: context, synthetic: true });
    },
    async "tool.execute.before"(input, output) {
      const { decision, reason } = await run("tool.execute.before", { input, output });
      if (decision === "deny") throw new Error(reason);
    },
    async "tool.execute.after"(input, output) {
      const { context } = await report("tool.execute.after", { input, output: output ?? {} });
      if (context && typeof output?.output === "string") output.output += "\\n\\n" + context;
    },
    async "experimental.text.complete"({ sessionID }, { text }) {
      replies.set(sessionID, text);
    },
    async event({ event }) {
      const { sessionID, info, part } = event.properties ?? {};
      if (event.type === "session.created" && info?.parentID) subagents.add(info.id);
      else if (event.type === "session.error") failed.add(sessionID);
      else if (event.type === "session.compacted") failed.delete(sessionID);
      else if (event.type in COMMANDS) {
        reportNow(event.type, { ...event, ...from(sessionID), reply: replies.get(sessionID), failed: failed.has(sessionID) });
        if (event.type === "session.idle" && !subagents.has(sessionID)) listen(sessionID).catch(() => {});
      } else if (part?.state?.status === "error") {
        const input = { tool: part.tool, sessionID: part.sessionID, callID: part.callID, args: part.state.input };
        reportNow("tool.execute.after", { input, output: { error: part.state.error } });
      }
    },
  };
};
`;
}
