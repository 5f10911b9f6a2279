import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { isAgentConfiguration } from "../../src/evidence/rules/config-files";
import { policySchema } from "../../src/model/policy";
import { pathMatcher } from "../../src/policy/globs";
import { parsePolicy } from "../../src/policy/policy-file";

const parse = (text: string) => parsePolicy(Buffer.from(text));

describe("the policy file", () => {
  const policy = {
    profile: "strict",
    protectedPaths: ["é/"],
    agentPaths: { codex: ["src"] },
    forbiddenCommands: ["npm publish"],
    hiddenPaths: ["c"],
    unsharedPaths: ["b"],
    rules: ["No SQL."],
  };
  const text = JSON.stringify(policy, null, 2);

  test.each([
    ["plain", Buffer.from(text)],
    ["with CRLF and a BOM", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
    ["in UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["with a comment and a trailing comma", Buffer.from(`// ours\n${text.replace(/\n}$/, ",}")}`)],
  ])("is read %s", (_, bytes) => {
    expect(parsePolicy(bytes)).toEqual({ policy });
  });

  test.each([
    ['{"protectedPaths": ["a"]\n"rules": []}', 'line 2: invalid JSON, comma expected at "rules"'],
    ['{"protectedPaths": ["a"', "line 1: invalid JSON"],
    ['{"protectedPaths": ["a",\n3]}', 'line 2: an entry of "protectedPaths" must be a string, not number'],
    ['{"protectedPaths": ["a", " "]}', 'an entry of "protectedPaths" is empty'],
    ['{"protectedPaths": "a"}', '"protectedPaths" must be a list of strings'],
    ['{"protected_paths": ["a"]}', 'It is spelled "protectedPaths"'],
    ['{"protectedPaths": ["a"], "allow": 1}', 'unknown key "allow"'],
    ['{"protectedPaths": ["a"], "protectedPaths": []}', '"protectedPaths" is given twice'],
    ['{"protectedPaths": ["a"], "profile": "lax"}', "must be one of balanced, strict, paranoid"],
    ['{"protectedPaths": ["a"], "agentPaths": []}', '"agentPaths" must be an object'],
  ])("%j is reported, and still protects", (broken, problem) => {
    expect(parse(broken)).toMatchObject({
      policy: { protectedPaths: ["a"] },
      problem: expect.stringContaining(problem),
    });
  });

  test.each([
    [Buffer.from(""), "is empty"],
    [Buffer.from("// nothing"), "invalid JSON"],
    [Buffer.from("[]"), "must be an object"],
    [Buffer.from("[".repeat(500_000)), "nested too deeply"],
    [Buffer.from(text, "latin1"), "line 4: the file is not UTF-8"],
    [Buffer.alloc(2_000_000, " "), "1 MiB"],
  ])("unreadable bytes are reported (%#)", (bytes, problem) => {
    expect(parsePolicy(bytes).problem).toContain(problem);
  });

  test("has a problem exactly when the schema refuses it", () => {
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.array(fc.string()), fc.constant("strict"));
    fc.assert(
      fc.property(
        fc.dictionary(fc.constantFrom(...policySchema.keyof().options), value, { maxKeys: 2 }),
        (json) => {
          const { policy, problem } = parse(JSON.stringify(json));
          expect(problem === undefined).toBe(policySchema.safeParse(json).success);
          expect(policySchema.safeParse(policy).success).toBe(true);
        },
      ),
    );
  });

  test("has a JSON schema that equals the one generated from the model", () => {
    const schema = {
      ...z.toJSONSchema(policySchema, { io: "input", target: "draft-7" }),
      title: "Anteroom policy",
      allowComments: true,
      allowTrailingCommas: true,
    };
    expect(JSON.parse(readFileSync("media/policy.schema.json", "utf8"))).toEqual(schema);
  });
});

test.each([
  [["secrets/"], ["secrets", "secrets/a", "x/Secrets/a/b", "secrets/a\nb"], ["secrets2/a", "mysecrets"]],
  [["*.pem"], ["a.pem", "x/.hidden/B.PEM", "a\n.pem"], ["a.pem.txt"]],
  [
    ["/x", "./y"],
    ["x", "x/a", "y/b"],
    ["a/x", "a/y"],
  ],
  [["src\\gen"], ["src/gen/a"], ["lib/src/gen/a"]],
  [["src/**/*.{js,ts}"], ["src/a.ts", "src/a/b.js"], ["src/a.css"]],
  [["app/(admin)/[id]"], ["app/(admin)/[id]/page.tsx"], ["app/admin/i"]],
  [["docs", "!docs/drafts"], ["docs/a"], ["docs/drafts/a", "b"]],
  [["caf\u00e9"], ["cafe\u0301/a"], ["cafe"]],
  [["."], ["a/b"], []],
  [[], [], ["a"]],
])("%j matches as users expect", (globs, matching, other) => {
  expect([...matching, ...other].filter(pathMatcher(globs))).toEqual(matching);
});

test("agent configuration is told from an agent's notes", () => {
  const configuration = [
    "/home/a/.claude/settings.json",
    ".Claude/hooks/a.sh",
    "/home/a/.claude.json",
    ".codex/config.toml",
    "C:/Users/a/AppData/Roaming/Code/User/settings.json",
    "/home/a/.config/opencode/plugins/a.js",
    ".github/hooks/a.json",
    "web/.VSCode/tasks.json",
    ".cursor/mcp.json",
    ".anteroom/policy.json",
  ];
  const other = [
    "/home/a/.claude/plans/a.md",
    ".claude/worktrees/a/package.json",
    ".vscode/extensions.json",
    "src/hooks/a.ts",
    "settings.json",
    "data/user/settings.json",
  ];
  expect([...configuration, ...other].filter(isAgentConfiguration)).toEqual(configuration);
});
