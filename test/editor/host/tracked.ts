import { readFileSync } from "node:fs";
import { compileFunction } from "node:vm";
import * as vscode from "vscode";

/** What the extension has got from the editor and has not disposed of, with the call that made it. */
const live = new Map<vscode.Disposable, string>();
/** The first of each thing that it has made, by the call's name. */
const made = new Map<string, unknown>();

function track<Value>(value: Value, name: string) {
  if (!made.has(name)) made.set(name, value);
  if (!(value instanceof Object && "dispose" in value && typeof value.dispose === "function")) return value;
  const dispose = value.dispose.bind(value);
  const tracked = new Proxy(Object.create(null), {
    get: (_, key) => {
      if (key === "dispose") return () => live.delete(tracked) && dispose();
      const member = Reflect.get(value, key);
      return typeof member === "function" ? member.bind(value) : member;
    },
    set: (_, key, next) => Reflect.set(value, key, next),
  });
  live.set(tracked, name);
  return tracked;
}

function tracking<Namespace extends object>(namespace: Namespace) {
  return new Proxy(Object.create(null), {
    get(_, key) {
      const member = Reflect.get(namespace, key);
      if (key === "tabGroups") return tracking(member as object);
      if (typeof member !== "function") return member;
      return (...args: unknown[]) => track(member(...args), String(key));
    },
  });
}

export function activate(context: vscode.ExtensionContext) {
  const api = { ...vscode };
  for (const name of ["window", "workspace", "commands", "languages", "comments"] as const)
    api[name] = tracking(api[name]);

  const module = { exports: { activate(_: vscode.ExtensionContext) {} } };
  const source = readFileSync(context.asAbsolutePath("dist/extension.js"), "utf8");
  const load = (name: string) => (name === "vscode" ? api : require(name));
  compileFunction(source, ["require", "module", "exports"])(load, module, module.exports);
  module.exports.activate(context);
  return { context, live, made, activateAgain: () => module.exports.activate(context) };
}
