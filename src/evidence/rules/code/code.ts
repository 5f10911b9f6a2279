import type { SyntaxNode } from "../../../syntax/node";
import type { Grammar } from "../../../syntax/parser";
import { type Call, callsIn } from "./calls";
import { type Bound, type Branch, boundsIn, branchesIn } from "./flow";
import { type Routine, routinesIn } from "./functions";
import { type Mock, mocksIn } from "./mocks";
import { type Definition, definitionsIn, type Import, importsIn } from "./modules";
import { isComment, isFunction, isString, lastLineOf, nameOfFunction, namesIn } from "./nodes";
import {
  type Assertion,
  assertionsIn,
  conditionalSkipsIn,
  type Material,
  rowsIn,
  type Test,
  testsIn,
} from "./tests";

/** A file's lines with no comments, and with no strings either. */
export type Views = Record<"code" | "bare", string[]>;

/** What the rules compare of one version of a program. The tree itself takes too much memory to keep. */
export interface Code {
  views: Views;
  /** Every name that it uses. */
  names: ReadonlySet<string>;
  imports: Import[];
  definitions: Definition[];
  routines: Routine[];
  branches: Branch[];
  bounds: Bound[];
  calls: Call[];
  tests: Test[];
  assertions: Assertion[];
  mocks: Mock[];
  /** Of the tables that tests run through. */
  rows: Material[];
  /** The lines of calls that skip a test only under some condition. */
  conditionalSkips: number[];
  /** How many assertions each function of a test file holds. */
  helpers: ReadonlyMap<string, number>;
}

/** That of a file that does not exist. */
export const NO_CODE: Code = {
  views: { code: [], bare: [] },
  names: new Set(),
  imports: [],
  definitions: [],
  routines: [],
  branches: [],
  bounds: [],
  calls: [],
  tests: [],
  assertions: [],
  mocks: [],
  rows: [],
  conditionalSkips: [],
  helpers: new Map(),
};

export function readCode(tree: SyntaxNode, grammar: Grammar, isTestFile: boolean): Code {
  // Rust keeps tests beside the code.
  const testParts = isTestFile || grammar === "rust" ? testPartsOf(tree, isTestFile) : {};
  const titles = new Set(testParts.tests?.map(({ title }) => title));
  const testModule = tree.children.find(
    (node) => node.type === "mod_item" && /^tests?$/.test(node.child("name")?.text ?? ""),
  );
  const isOfTests = ({ name, line }: Routine): boolean =>
    titles.has(name) ||
    (testModule !== undefined && testModule.line <= line && line <= lastLineOf(testModule));
  return {
    ...NO_CODE,
    views: viewsOf(tree),
    names: new Set(namesIn(tree)),
    imports: importsIn(tree),
    definitions: definitionsIn(tree, grammar),
    ...testParts,
    ...(!isTestFile && {
      routines: routinesIn(tree, grammar).filter((routine) => !isOfTests(routine)),
      branches: branchesIn(tree),
      bounds: boundsIn(tree),
      calls: callsIn(tree, grammar),
    }),
  };
}

function testPartsOf(tree: SyntaxNode, isTestFile: boolean): Partial<Code> {
  const tests = testsIn(tree);
  const named = tree.all((node) => isFunction(node) && /^[\w$]+$/.test(nameOfFunction(node) ?? ""));
  return {
    tests,
    mocks: mocksIn(tree),
    rows: rowsIn(tree),
    conditionalSkips: conditionalSkipsIn(tree),
    assertions: isTestFile ? assertionsIn(tree) : tests.flatMap(({ assertions }) => assertions),
    helpers: new Map(named.map((node) => [nameOfFunction(node) ?? "", assertionsIn(node).length])),
  };
}

function isDocumentation(node: SyntaxNode): boolean {
  return isComment(node) || (node.parent?.type === "expression_statement" && /^\w?("""|''')/.test(node.text));
}

function viewsOf(tree: SyntaxNode): Views {
  const { source } = tree;
  let [code, bare, at] = ["", "", 0];
  for (const node of tree.all((each) => isComment(each) || isString(each))) {
    if (node.start < at) continue;
    const [between, breaks] = [source.slice(at, node.start), node.text.replace(/[^\n]+/g, "")];
    code += between + (isDocumentation(node) ? breaks : node.text);
    bare += between + (isDocumentation(node) ? breaks : `""${breaks}`);
    at = node.end;
  }
  const linesOf = (start: string): string[] => (start + source.slice(at)).split(/\r?\n/);
  return { code: linesOf(code), bare: linesOf(bare) };
}
