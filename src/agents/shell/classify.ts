import type { Dialect } from "../adapters/tool-kinds";
import { destructionBy } from "./destruction";
import { exfiltrationBy, givesCredentials } from "./exfiltration";
import { doubt, type Objection, type Surroundings, shellPath } from "./invocation";
import { obscurityOf } from "./obscurity";
import { PastLimit, ScriptReader } from "./read-script";
import { Scope } from "./scope";
import { tamperingBy } from "./tampering";

/**
 * The worst objection to a command line, from its text alone, or undefined for an everyday one.
 * It catches a careless or misled agent. What a script or a build tool does once started is not seen.
 */
export async function classifyCommand(
  command: string,
  dialect: Dialect,
  native: Surroundings,
): Promise<Objection | undefined> {
  try {
    const objections = await objectionsTo(command, dialect, native);
    return objections.find(({ level }) => level === "deny") ?? objections[0];
  } catch (error) {
    if (!(error instanceof PastLimit)) throw error;
    // What was not read could be anything.
    return { level: "deny", what: `${error.message}, which is past the limit for screening. Split it up` };
  }
}

async function objectionsTo(command: string, dialect: Dialect, native: Surroundings): Promise<Objection[]> {
  const around: Surroundings = {
    root: shellPath(native.root),
    cwd: shellPath(native.cwd),
    home: shellPath(native.home),
    temp: shellPath(native.temp),
    stateFolder: shellPath(native.stateFolder),
    installation: shellPath(native.installation),
  };
  const reader = new ScriptReader();
  await reader.read(command, dialect, Scope.initial(around));
  const { invocations, isWhole } = reader;
  const setsProxy = /_proxy=/i.test(command);
  const firstWithCredentials = invocations.findIndex(givesCredentials);
  return [
    ...invocations.flatMap((invocation, at) => [
      ...destructionBy(invocation, around),
      ...tamperingBy(invocation, around),
      ...exfiltrationBy(
        invocation,
        firstWithCredentials !== -1 && firstWithCredentials < at,
        around,
        setsProxy,
      ),
      ...obscurityOf(invocation),
    ]),
    ...(isWhole ? [] : doubt("could not be parsed in full")),
  ];
}
