import type { Command } from "commander";
import { expect, test } from "vitest";
import { Output } from "../../src/cli/output";
import { createProgram } from "../../src/cli/program";
import { policySchema } from "../../src/model/policy";
import { DEFAULT_SETTINGS } from "../../src/model/settings";
import { codeIn, read, rowsIn, section } from "./pages";

const flagsIn = (text: string) => (text.match(/(?<![\w-])--?[a-zA-Z][\w-]*/g) ?? []).sort();

/** Each verb that the help shows, such as "config set", with its flags. */
function verbsOf(parent: Command, prefix = ""): [string, string[]][] {
  const visible = parent.createHelp().visibleCommands(parent);
  return parent.commands
    .filter((verb) => visible.includes(verb))
    .flatMap((verb): [string, string[]][] => {
      const name = prefix + verb.name();
      if (verb.commands.length > 0) return verbsOf(verb, `${name} `);
      return [[name, verb.options.flatMap(({ hidden, flags }) => (hidden ? [] : flagsIn(flags))).sort()]];
    });
}

test("the table of verbs has every verb with exactly its options", () => {
  const program = createProgram(new Output(false), []);
  const text = section("docs/cli.md", "Verbs");
  const listed = rowsIn(text)
    .flatMap(([usages]) => codeIn(usages))
    .map((usage) => [/^(config )?[a-z-]+/.exec(usage)?.[0], flagsIn(usage)]);
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(verbsOf(program)));
  expect(flagsIn(text)).toEqual(
    expect.arrayContaining(program.options.flatMap(({ flags }) => flagsIn(flags))),
  );
});

test("the table of settings has every setting with its default", () => {
  const listed = rowsIn(section("docs/cli.md", "Settings")).flatMap(([keys, value]) =>
    codeIn(keys).map((key) => [key, value.replaceAll("`", "")]),
  );
  const shown = (value: unknown) =>
    typeof value === "object" ? Object.values(value ?? {}).join(", ") || "none" : String(value);
  const actual = Object.entries(DEFAULT_SETTINGS).map(([key, value]) => [key, shown(value)]);
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(actual));
});

test("the editor's commands and settings are listed", () => {
  const { commands, configuration } = JSON.parse(read("package.json")).contributes;
  const needAnOpenEditor = ["addComment", "deleteComments", "completeMerge"];
  const ids = commands
    .map(({ command }: { command: string }) => command.replace("anteroom.", ""))
    .filter((id: string) => !needAnOpenEditor.includes(id));
  const listed = codeIn(section("docs/reviewing.md", "Editor commands and settings"));
  expect(listed.sort()).toEqual(["anteroom.", ...ids, ...Object.keys(configuration.properties)].sort());
});

test("the example policy is valid, and has every key", () => {
  const example = section("docs/rules.md", "The policy file").split(/^```.*$/m)[1];
  const policy = JSON.parse(example.replace(/ \/\/ .*/g, ""));
  expect(policySchema.safeParse(policy).error).toBeUndefined();
  expect(["$schema", ...Object.keys(policy)].sort()).toEqual(Object.keys(policySchema.shape).sort());
});
