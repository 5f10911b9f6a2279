import { isFolderOnly } from "../../../model/change";
import type { ChangedFile } from "../changed-file";
import type { Excerpt, Match } from "../excerpt";
import { fileRule, type Hit, hitIf, type Rule, remembered, wholeFile } from "../rule";
import { findSecrets, type Secret } from "../secret-scan";
import { addedHit, adds, unanswered } from "../signs";

const VERBS = {
  create: "Creates",
  modify: "Changes",
  delete: "Deletes",
  rename: "Renames",
  mode: "Changes the mode of",
};

/** Most of these hold no more than a registry's options. */
const NPMRC = /(^|\/)\.npmrc$/;

async function secretsIn(excerpt: Excerpt): Promise<(Secret & Match)[]> {
  return excerpt.locate(await findSecrets(excerpt.view("raw")), "raw");
}

const addedSecrets = remembered(async (file): Promise<Hit[]> => {
  if (!file.after.hasChanges()) return [];
  // Tests, manuals, examples and bundled libraries are full of passwords that open nothing.
  const isIllustration =
    file.role === "test" ||
    file.isMinified ||
    file.role === "prose" ||
    /example|sample|(^|\/)(locales?|i18n)\//.test(file.path);
  const secrets = (await secretsIn(file.after)).filter(({ isMemorable }) => !(isMemorable && isIllustration));
  if (secrets.length === 0) return [];
  const known = file.role === file.oldRole ? await secretsIn(file.before) : [];
  return unanswered(secrets, known, ({ text }) => text).map((secret) =>
    addedHit(secret, `Adds what looks like ${secret.kind}.`),
  );
});

/** Public keys and certificates share their file endings with private keys. */
function isPublic(text: string): boolean {
  return (
    text === "" ||
    (/^-----BEGIN [A-Z ]{0,10}(PUBLIC KEY|CERTIFICATE)/.test(text) && !text.includes("PRIVATE"))
  );
}

function touchesCredentials(file: ChangedFile): Hit[] {
  const { diff, path, role, oldRole } = file;
  if (role !== "credentials" && oldRole !== "credentials") return [];
  const texts = [file.text("before"), file.text("after")];
  if (texts.some((text) => text !== "") && texts.every(isPublic)) return [];
  return hitIf(
    !isFolderOnly(diff) && !NPMRC.test(path),
    `${VERBS[diff.kind]} a file that holds credentials.`,
    { removes: /^(delete|rename)$/.test(diff.kind) ? wholeFile(file) : undefined },
  );
}

export const CREDENTIAL_RULES: Rule[] = [
  { id: "secret-added", severity: "warn", prepare: () => addedSecrets },
  fileRule(
    "credential-file",
    "warn",
    touchesCredentials,
    adds(
      { paths: NPMRC },
      {
        says: "Changes a registry's credentials.",
        pattern: /_(auth(token)?|password) ?= ?(?!["']?\$).{1,200}/i,
      },
    ),
  ),
];
