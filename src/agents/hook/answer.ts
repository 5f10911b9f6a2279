import { resolve } from "node:path";
import { replaceFile } from "../../disk/files";
import { hashBytes } from "../../disk/read-state";
import type { Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import { refusalEffect } from "../../model/effect";
import { AnteroomError, messageOf } from "../../model/errors";
import { Conversation } from "../../routes/hook/conversation";
import { type Converse, holdEdit, verifyEdit } from "../../routes/hook/hold";
import { steeredMarker } from "../../store/hook-files";
import type { Action, Adapter } from "../adapters/adapter";
import { ADAPTERS, actionOf, sessionOf } from "../adapters/adapters";
import { Arguments } from "../adapters/arguments";
import { OWN_PROMPT } from "../adapters/payloads";
import { type Dialect, kindOf } from "../adapters/tool-kinds";
import { agentArguments, isStartedByAnAgent } from "../agent-process";
import { seekPermission } from "../shell/permission";
import { isSteering, Steering } from "../steering/steering";
import { adviceOf, readTurn, steeredAnswer } from "../steering/turn";
import { whyHidden } from "./hidden-reads";
import { isScratch } from "./own-files";
import { basicsOf, pathsIn } from "./payload";
import type { HookCall } from "./triage";
import { takeUnheldCalls } from "./unheld-effects";

const TURNED_AWAY_IN_A_ROW = 3;

/** One hook's answer, in its agent's own words. Undefined says nothing, which leaves the agent's rules in force. */
type Answer = object | undefined;

export function denial({ agent }: HookCall, reason: string): object {
  return ADAPTERS[agent].deny(`Anteroom: ${reason}`);
}

/** Answers a hook that needs the engine. `signal` ends a wait for the reviewer. */
export function answerHook(workspace: Workspace, call: HookCall, signal: AbortSignal): Promise<Answer> {
  return new Hook(workspace, call).answer(signal);
}

class Hook {
  private readonly adapter: Adapter;
  private readonly steering: Steering;

  constructor(
    private readonly workspace: Workspace,
    private readonly call: HookCall,
  ) {
    this.adapter = ADAPTERS[call.agent];
    this.steering = new Steering(workspace, call.agent, call.folder);
  }

  async answer(signal: AbortSignal): Promise<Answer> {
    const { moment, payload } = this.call;
    if (moment === "prompt") return this.onPrompt();
    if (moment === "after-tool") return this.afterTool();
    if (moment === "turn-end") return this.onTurnEnd();
    if (moment === "idle") return this.whileIdle(signal);
    if (payload === undefined)
      return this.refuse("", "a call", "The hook's input is not JSON, so the call cannot be reviewed.");
    const steered = await this.steerCall();
    if (steered || this.call.isOnlySteered) return steered;
    const use = this.adapter.toolUse(payload);
    const key = this.keyOf(use.name, use.input);
    try {
      const action = actionOf(this.call.agent, use);
      const dialect = kindOf(this.call.agent, use.name, use.input) === "powershell" ? "powershell" : "bash";
      if (action?.kind === "shell") return await this.beforeCommand(key, action, dialect, signal);
      if (!action || action.kind === "read") {
        const reason = whyHidden(this.workspace.root, this.call.cwd, use);
        return reason === undefined ? undefined : await this.refuse(key, use.name, reason);
      }
      return await this.beforeEdit(key, use.name, pathsIn(use.input), action, signal);
    } catch (error) {
      if (!(error instanceof AnteroomError && (error.code === "invalid" || error.code === "denied")))
        throw error;
      return this.refuse(key, use.name, `${messageOf(error)} Nothing was written.`);
    }
  }

  private readonly converse: Converse = (work) =>
    Conversation.update(this.workspace, this.call.agent, this.call.folder, (conversation) => {
      takeUnheldCalls(this.call, (effects) => conversation.note(effects));
      return work(conversation);
    });

  private async onPrompt(): Promise<Answer> {
    const { text, isUsers } = this.adapter.prompt(this.call.payload);
    const isTyped = isUsers && !isStartedByAnAgent();
    const news = await this.converse(async (conversation) => {
      // A turn that the user broke off reports no end.
      await conversation.concludeAll();
      conversation.identify(sessionOf(this.call.agent, this.call.payload));
      if (isTyped) conversation.hearPrompt(text);
      return conversation.takeNews();
    });
    const advice = await this.steerTurn(isTyped ? text : undefined);
    return this.tell([news.length > 0 && spoken(news), advice].filter(Boolean).join("\n\n"));
  }

  /** Returns what to tell the agent. */
  private async steerTurn(prompt: string | undefined): Promise<string | undefined> {
    this.steering.endTurn();
    if (prompt === undefined || !isSteering(this.workspace.store.settings.read())) return undefined;
    replaceFile(steeredMarker(this.workspace.store.stateFolder), "");
    const effects = await this.steering.beginTurn(prompt, this.adapter.steer && agentArguments());
    await this.converse((conversation) => conversation.note(effects));
    return adviceOf(readTurn(this.call.folder));
  }

  private async steerCall(): Promise<Answer> {
    const { event, moment, payload, folder } = this.call;
    const effects = this.steering.noteCall(
      moment === "before-tool" ? this.adapter.toolUse(payload) : undefined,
    );
    if (effects.length > 0) await this.converse((conversation) => conversation.note(effects));
    return steeredAnswer(readTurn(folder), this.adapter, event, payload);
  }

  private onTurnEnd(): Promise<Answer> {
    const { adapter, call } = this;
    return this.converse(async (conversation) => {
      conversation.expectScheduled(adapter.scheduledPrompts?.(call.payload) ?? []);
      // Work in the background may be about to write an edit that has been approved.
      if (!adapter.stop(call.payload).isPause) {
        await conversation.concludeAll();
        conversation.endTurn();
        this.steering.endTurn();
      }
      return conversation.isAskedForChanges ? adapter.goOn?.(spoken(conversation.takeNews())) : undefined;
    });
  }

  private async whileIdle(signal: AbortSignal): Promise<undefined> {
    const { agent, folder, payload } = this.call;
    const { waking } = this.adapter;
    const { session } = basicsOf(agent, payload);
    if (waking?.isPossible())
      await Conversation.listen(this.workspace, folder, signal, (news) => waking.wake(spoken(news), session));
  }

  private async afterTool(): Promise<Answer> {
    const { call } = this;
    const { name, input, error } = this.adapter.toolUse(call.payload);
    const mismatch =
      kindOf(call.agent, name, input) === "edit" &&
      (await this.converse((conversation) =>
        verifyEdit(conversation, this.keyOf(name, input), { hasFailed: error !== undefined }),
      ));
    const advice =
      call.repeats &&
      `You have made this same call ${call.repeats} times in a row. Unless you are waiting for something, change course or ask the user.`;
    const message = mismatch || advice;
    return this.tell(message ? `Anteroom: ${message}` : false);
  }

  private async beforeCommand(
    key: string,
    { command, folder = "" }: Extract<Action, { kind: "shell" }>,
    dialect: Dialect,
    signal: AbortSignal,
  ): Promise<Answer> {
    // A store that cannot be written, as on a full disk, must not stop the command that would make room.
    const request = await this.converse((conversation) => conversation.request).catch(() => null);
    const { agent, cwd } = this.call;
    const isHeadless = this.adapter.isHeadless?.() ?? isStartedHeadless(this.adapter);
    const call = { agent, isHeadless, command, dialect, cwd: resolve(cwd, folder), request };
    const { question, refusal } = await seekPermission(this.workspace, call, signal);
    return refusal === undefined ? question : this.refuse(key, command, refusal);
  }

  private async beforeEdit(
    key: string,
    tool: string,
    paths: string[],
    action: Extract<Action, { kind: "edit" | "opaque" }>,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { workspace, adapter, call } = this;
    if (paths.length > 0 && paths.every((path) => isScratch(workspace, adapter, call.cwd, path))) {
      const writes = paths.map(
        (path): NewEffect => ({
          kind: "write",
          origin: "agent",
          summary: `${tool} ${path}`,
          path,
          mark: "not-held",
        }),
      );
      await this.converse((conversation) => conversation.record(writes));
      return undefined;
    }
    if (action.kind === "opaque")
      return this.refuse(
        key,
        tool,
        `Edits in this folder are held for review, and ${tool} cannot be. ${action.advice}`,
      );

    const edit = { key, tool, cwd: call.cwd, edits: action.edits, editing: adapter.editing };
    const outcome = await holdEdit(workspace, this.converse, edit, signal);
    if (outcome.kind !== "go")
      return denial(
        call,
        outcome.kind === "turned-away"
          ? outcome.reason + (await this.converse((each) => loopAdvice(each, key)))
          : outcome.reason,
      );
    // A person who has just committed is not asked again. Jev's word never skips the agent's own prompt.
    return outcome.by === "user" ? adapter.allow?.("Committed in Anteroom.") : undefined;
  }

  private async refuse(key: string, what: string, reason: string): Promise<object> {
    const advice = await this.converse(async (conversation) => {
      await conversation.record([refusalEffect(`Denied ${what}: ${reason}`)]);
      return loopAdvice(conversation, key);
    });
    return denial(this.call, reason + advice);
  }

  private tell(text: string | false): Answer {
    return text ? this.adapter.tell(this.call.event, text) : undefined;
  }

  /** From what a call does, as agents add to its input between the hook before it and the one after. */
  private keyOf(name: string, input: unknown): string {
    const action = Object.hasOwn(this.adapter.tools, name)
      ? this.adapter.tools[name]?.safeParse(input).data
      : undefined;
    return hashBytes(JSON.stringify(action ?? [name, input]));
  }
}

function isStartedHeadless({ program, ask }: Adapter): boolean {
  const args = program && ask && agentArguments();
  return args ? program.onlyPrompt?.(Arguments.parse(args, program.grammar)) !== undefined : false;
}

function spoken(news: readonly string[]): string {
  return [`${OWN_PROMPT} Your edits are held for review. Since your last turn:`, ...news].join("\n- ");
}

function loopAdvice(conversation: Conversation, key: string): string {
  const { same, inARow } = conversation.countTurnedAway(key);
  if (same > 1)
    return ` This same call has now been turned away ${same} times. Do not try it again: change course, or ask the user.`;
  return inARow >= TURNED_AWAY_IN_A_ROW
    ? ` That makes ${inARow} calls in a row that were turned away. Change course, or ask the user.`
    : "";
}
