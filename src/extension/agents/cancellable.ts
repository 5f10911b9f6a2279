import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { EngineProcess } from "../engine-process";

/** Makes a call to the worker that the token cancels. */
export async function cancellable<Result>(
  engine: EngineProcess,
  token: vscode.CancellationToken | undefined,
  call: (callId: string) => Promise<Result>,
): Promise<Result> {
  if (token?.isCancellationRequested) throw new vscode.CancellationError();
  const callId = randomUUID();
  const listener = token?.onCancellationRequested(() => engine.api.cancel(callId).catch(engine.logError));
  try {
    return await call(callId);
  } catch (error) {
    throw token?.isCancellationRequested ? new vscode.CancellationError() : error;
  } finally {
    listener?.dispose();
  }
}
