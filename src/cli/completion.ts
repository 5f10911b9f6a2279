import { posix } from "node:path";
import { Argument, type Command, type Option } from "commander";
import { listTransactions } from "../engine/status";
import type { Workspace } from "../engine/workspace";
import { isHeld, isRestorable, type State } from "../model/states";
import { printable, shorten } from "../model/text";
import type { Session } from "./session";

/** Each hands the words so far to `anteroom complete`, and offers file names when that has nothing to say. */
const SCRIPTS = {
  bash: `_anteroom() {
  local word
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do COMPREPLY+=("$(printf %q "$word")"); done \\
    < <(anteroom complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _anteroom anteroom`,
  zsh: `#compdef anteroom
_anteroom() {
  local -a found
  found=(\${(f)"$(anteroom complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  found=(\${found//:/\\\\:})
  found=(\${found/$'\\t'/:})
  if (( $#found )); then _describe anteroom found; else _files; fi
}
if [[ $funcstack[1] == _anteroom ]]; then _anteroom; else compdef _anteroom anteroom; fi`,
  fish: `function __anteroom_complete
  set -l word (commandline -ct)
  anteroom complete -- (commandline -opc)[2..] "$word" 2>/dev/null | string match -e ''
  or __fish_complete_path "$word"
end
complete -c anteroom -f -k -a '(__anteroom_complete)'`,
};

/** The transactions that a verb has a use for. Any other takes those that are held. */
const STATES: Record<string, (state: State) => boolean> = {
  show: () => true,
  diff: () => true,
  undo: (state) => state === "committed",
  restore: isRestorable,
};

type Candidate = [word: string, description?: string];

export function addCompletionCommands(program: Command, session: Session): void {
  program
    .command("completion")
    .description("print a script that lets a shell complete verbs, options, ids and changed files")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => session.output.result(SCRIPTS[shell], () => [SCRIPTS[shell]]));

  program
    .command("complete", { hidden: true })
    .argument("[word...]")
    .action((words: string[]) => {
      const typed = words.at(-1) ?? "";
      const found = candidatesAfter(words.slice(0, -1), typed, program, session).filter(
        ([word]) => word.startsWith(typed) && word === printable(word) && !word.includes("\t"),
      );
      session.output.result(found, () => found.map(([word, about = ""]) => `${word}\t${printable(about)}`));
    });
}

/** All of it is read from the verbs' own definitions. */
function candidatesAfter(
  words: readonly string[],
  typed: string,
  program: Command,
  session: Session,
): Candidate[] {
  let command = program;
  let option: Option | undefined;
  const operands: string[] = [];
  const optionsOf = (): Option[] =>
    [...new Set([...command.options, ...program.options])].filter(({ hidden }) => !hidden);
  for (const word of words) {
    const verb = operands.length === 0 && command.commands.find((each) => each.name() === word);
    if (word.startsWith("-"))
      option = optionsOf().find(
        (each) => [each.long, each.short].includes(word) && (each.required || each.optional),
      );
    else if (option) {
      if (option.short === "-C") program.setOptionValue("C", word);
      if (!option.variadic) option = undefined;
    } else if (verb) command = verb;
    else operands.push(word);
  }

  const isPastDashes = words.includes("--");
  if (typed.startsWith("-") && !isPastDashes)
    return optionsOf().map(({ long, short = "", description }) => [long ?? short, description]);
  if (!option && command.commands.length > 0)
    return command
      .createHelp()
      .visibleCommands(command)
      .map((verb) => [verb.name(), verb.description()]);

  const all = command.registeredArguments;
  const argument =
    isPastDashes || (all.at(-1)?.variadic && operands.length >= all.length)
      ? all.at(-1)
      : all[operands.length];
  const choices = (option ?? argument)?.argChoices;
  if (choices) return choices.map((choice) => [choice]);
  const wanted = option ? /[<[](\w+)(\.\.\.)?[>\]]/.exec(option.flags)?.[1] : argument?.name();
  if (wanted === "id") return idsFor(command.name(), session.workspaceAt());
  return wanted === "path" ? changedFiles(session, operands[0]) : [];
}

function idsFor(verb: string, workspace: Workspace): Candidate[] {
  const fitting = listTransactions(workspace).transactions.filter(({ state }) =>
    (STATES[verb] ?? isHeld)(state),
  );
  return [
    ...fitting.map(
      ({ id, state, agent, request }): Candidate => [id, `${state}: ${shorten(request?.text ?? agent, 50)}`],
    ),
    ["last", "the newest"],
  ];
}

function changedFiles(session: Session, typed: string | undefined): Candidate[] {
  const workspace = session.workspaceAt();
  const { contents, tasks } = workspace;
  const folder = session.folderIn(workspace);
  const { changes } = contents.of(tasks.transaction(tasks.resolve(typed)));
  return changes.map(({ path, kind }) => [posix.relative(`/${folder}`, `/${path}`), kind]);
}
