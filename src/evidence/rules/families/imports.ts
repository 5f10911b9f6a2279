import type { Import } from "../code/modules";
import { surplus } from "../collections";
import { grammarOf } from "../parsed";
import { resolverFor } from "../resolve/resolvers";
import { type FileCheck, quoted, type Rule, remembered, type Scope } from "../rule";

/** What is imported anew: a module, or more names from one. */
const newImports = remembered(({ code, path }): Import[] => {
  if (
    !code ||
    /(^|\/)(fixtures?|testdata|templates?|examples?|vendor|dist|node_modules)\/|\.d\.ts$/.test(path)
  )
    return [];
  const known = new Set(
    code.before.imports.flatMap(({ module, names }) => names.map((name) => `${module} ${name}`)),
  );
  const fresh = surplus(code.after.imports, code.before.imports, ({ module, names }) => `${module} ${names}`);
  const modules = new Set(code.before.imports.map(({ module }) => module));
  return fresh
    .map((each) => ({ ...each, names: each.names.filter((name) => !known.has(`${each.module} ${name}`)) }))
    .filter(({ module, names, isOptional }) => !isOptional && (names.length > 0 || !modules.has(module)));
});

function unresolvedImports({ project }: Scope): FileCheck {
  if (!project.surroundings) return () => [];
  return (file) =>
    newImports(file).flatMap(({ line, module, names }) => {
      const target = resolverFor(grammarOf(file.path))?.(module, file.diff.path, project) ?? "unknown";
      if (target === "unknown") return [];
      const wasImported = file.code?.before.imports.some((each) => each.module === module);
      if (target === "missing") {
        const message = `Imports ${quoted(module)}, which is not in the project, its dependencies or the standard library.`;
        return wasImported ? [] : { line, message };
      }
      const lacking = names.find((name) => !target.has(name));
      return lacking
        ? { line, message: `Takes ${quoted(lacking)} from ${quoted(module)}, which has no such name.` }
        : [];
    });
}

export const IMPORT_RULES: Rule[] = [
  { id: "import-unresolved", severity: "warn", prepare: unresolvedImports },
];
