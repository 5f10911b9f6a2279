// The real command line, which sends itself $SIGNAL before the $NTH call to the disk that matches $CALL.
import { writeSync } from "node:fs";
import { intercepting } from "./door";

const { SIGNAL, CALL = "", NTH = "1" } = process.env;
let left = Number(NTH);

void intercepting(
  ({ method, path }) => {
    if (!new RegExp(CALL).test(`${method} ${path}`) || --left !== 0) return;
    writeSync(2, "signalled\n");
    process.kill(process.pid, SIGNAL);
  },
  async () => {
    await import("../../../src/cli/main");
    await new Promise(() => undefined);
  },
);
