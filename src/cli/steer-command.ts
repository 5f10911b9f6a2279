import { type Command, Option } from "commander";
import * as z from "zod";
import { ADAPTERS } from "../agents/adapters/adapters";
import { findAgents } from "../agents/connect/connect";
import { connectionStatuses } from "../agents/connect/status";
import { AGENT_NAMES, type AgentName } from "../agents/names";
import { Catalogue } from "../agents/steering/catalogue";
import { type Choice, choose, lastRequestFile, SWITCHES } from "../agents/steering/steering";
import { hiddenTools } from "../agents/steering/turn";
import { readJson } from "../disk/json";
import { steeringRequest } from "../evidence/jev/steering";
import { AnteroomError } from "../model/errors";
import type { Settings } from "../model/settings";
import { printable } from "../model/text";
import { section } from "./layout";
import type { Colors } from "./output";
import type { Session } from "./session";

export function addSteerCommand(program: Command, session: Session): void {
  const { output } = session;
  program
    .command("steer")
    .description("show which tools, skills and model Jev would choose for a prompt, and change nothing")
    .argument("[text...]", "the prompt")
    .addOption(
      new Option("--agent <agent>", "default: the first that is connected, or installed").choices(
        AGENT_NAMES,
      ),
    )
    .option(
      "--jev-request",
      "print the request instead of sending it; with no text, the last that a turn sent",
    )
    .action(async (words: string[], options: { agent?: AgentName; jevRequest?: true }) => {
      session.requireUser();
      const workspace = await session.locate();
      const [prompt, settings] = [words.join(" ").trim(), withSomeSwitchOn(workspace.store.settings.read())];
      const agent = options.agent ?? (connectionStatuses(workspace)[0] ?? findAgents()[0])?.agent ?? "claude";
      const catalogue = new Catalogue(agent, workspace.root, settings);
      if (options.jevRequest) {
        const request = prompt
          ? await steeringRequest(settings, prompt, catalogue.menu([]))
          : readJson(lastRequestFile(workspace.store), z.json());
        if (!request) throw new AnteroomError("invalid", "No turn has been steered here yet. Give a prompt.");
        return output.result(request, () => JSON.stringify(request, null, 2).split("\n").map(printable));
      }
      if (!prompt) throw new AnteroomError("invalid", "Give the prompt to steer.");
      if (settings["jev.mode"] === "off")
        throw new AnteroomError(
          "denied",
          "Jev is off, so nothing was sent. Turn it on with: anteroom config set jev.mode advise",
        );

      const choice = await choose(workspace, agent, settings, prompt, []);
      const { turn, plan, reply } = choice;
      const hidden = hiddenTools(turn);
      const kept = [...new Set(catalogue.categories().flatMap(({ tools }) => tools))].filter(
        (tool) => !hidden.includes(tool),
      );
      const figures = { agent, reason: plan.reason, answers: reply?.answers ?? {} };
      output.result(
        { tools: { kept, hidden }, skills: turn.skills, model: turn.model, applied: false, ...figures },
        (colors) => renderChoice(agent, choice, colors),
      );
    });
}

/** With none on, the user wants to see what they would do. */
function withSomeSwitchOn(settings: Settings): Settings {
  if (SWITCHES.some((key) => settings[key])) return settings;
  return { ...settings, "steer.tools": true, "steer.skills": true, "steer.model": true };
}

function renderChoice(agent: AgentName, { turn, plan, reply }: Choice, colors: Colors): string[] {
  const figures = Object.entries(reply?.answers ?? {}).map(([name, answer]) =>
    answer.type === "noul"
      ? `${answer.noul.toFixed(2)}  ${name
          .replaceAll("leans_on_earlier", "is a follow-up")
          .replace(/^tools:(.*)/, "needs $1")
          .replace(/^skill:(.*)/, "fits the skill $1")}`
      : `${answer.confidence.toFixed(2)}  is of the class ${answer.type === "choice" ? answer.choice : answer.score}`,
  );
  const chosen = [
    `Hidden  ${hiddenTools(turn).join(", ") || "no tools"}`,
    `Skills  ${turn.skills.join(", ") || "none"}`,
    `Model   ${turn.model ?? "as it was"}`,
  ];
  const { title } = ADAPTERS[agent];
  return [
    printable(
      plan.reason
        ? `${title} would be left as it is. ${plan.reason}.`
        : `For this prompt, ${title} would get:`,
    ),
    ...(plan.reason ? [] : chosen.map((line) => printable(`  ${line}`))),
    ...section("Jev's figures: the prompt…", figures.map(printable), colors),
  ];
}
