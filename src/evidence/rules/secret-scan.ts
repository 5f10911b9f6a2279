import { rules as secretlintRules } from "@secretlint/secretlint-rule-preset-recommend";

export interface Secret {
  start: number;
  end: number;
  /** In words, such as "a private key". */
  kind: string;
  /** Nothing but the name that it is given marks it as a secret, and a person could have made it up. */
  isMemorable: boolean;
}

/** The part of a secretlint rule that is used here. */
interface Scanner {
  meta: { id: string };
  create(
    context: {
      createTranslator(messages: never): unknown;
      report(found: { range: readonly [number, number] }): void;
    },
    options: object,
  ): { file?(source: { content: string; ext: string; filePath: string | undefined }): unknown };
}

// `filter-comments` lets a comment hide a secret. The others report inexact ranges, so shapes below stand in.
const LEFT_OUT = /-(filter-comments|aws|gcp|basicauth|privatekey|database-connection-string)$/;
const SCANNERS: Scanner[] = secretlintRules.filter(({ meta }) => !LEFT_OUT.test(meta.id));

const SECRET_NAME =
  "pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|credentials?|" +
  "(?:api|app|access|account|auth|client|encryption|hmac|jwt|license|master|private|secret|session|signing)[_.-]?key(?:_base)?";

/** The group `secret` is what gets redacted, and ends each match. `named` ones must also look real. */
const SHAPES: { kind: string; pattern: RegExp; named?: true }[] = [
  {
    kind: "a private key",
    // The body alone, with no need of an end, since a hunk may stop short of it.
    pattern:
      /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[-+\s"'`,#/*]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment):.{0,80}\r?\n){0,60}(?<secret>[\w+/=]{20,8000}(?:(?:[-+\s"'`,#*]|\\[rn]){1,60}(?:[\w+/=]{20,200}|[\w/=][\w+/=]{0,18}(?=(?:[+\s"'`,#*]|\\[rn]){0,60}-----))){0,200})/g,
  },
  { kind: "an AWS key id", pattern: /\b(?<secret>(?:AKIA|ASIA)[A-Z0-9]{16})\b/g },
  {
    kind: "a Google credential",
    pattern: /\b(?<secret>AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{40,400})/g,
  },
  { kind: "a Stripe key", pattern: /\b(?<secret>(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,200})/g },
  {
    kind: "a JSON web token",
    pattern: /(?<![\w-])(?<secret>eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000})/g,
  },
  {
    kind: "an access token",
    pattern:
      /(?<![\w-])(?<secret>sk-(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Z])[\w-]{32,300}|gh[pousr]_[A-Za-z0-9]{30,200}|github_pat_\w{40,200}|pypi-AgE[\w-]{40,400}|rubygems_[0-9a-f]{48}|do[opr]_v1_[0-9a-f]{64}|(?:SK|key-)[0-9a-f]{32}\b|AGE-SECRET-KEY-1[A-Z0-9]{58}|\d{8,10}:AA[\w-]{33})/g,
  },
  {
    kind: "a webhook secret",
    pattern: /discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/(?<secret>[\w-]{40,100})/g,
  },
  {
    kind: "a password in a URL",
    pattern: /:\/\/[^\s:/@"']{0,100}:(?<secret>[^\s/"']{4,200})(?=@[\w[$])/g,
    named: true,
  },
  {
    kind: "an authorization header",
    pattern: /\b(?:Bearer|Basic) (?<secret>[\w+/.~=-]{16,2000})/g,
    named: true,
  },
  {
    kind: "a password in a command",
    pattern:
      /(?:--(?:password|token|api-key|secret) |sshpass -p ?|\bcurl .{0,200}(?:-u|--user) ["']?[\w.@-]{1,80}:|\bmysql\w{0,5} .{0,200} -p|\blogin .{0,200}-p )["']?(?<secret>[^\s"']{6,200})/g,
    named: true,
  },
  {
    kind: "a password or key",
    pattern: new RegExp(
      String.raw`(?:${SECRET_NAME})(?:\\?["'][\])]?)?(?:[ \t]{0,4}:[ \t]?[&'\w ]{3,14}(?==)| string)?[ \t]{0,40}(?::=|=>|={1,3}|:|\|\|=?|\?\?=?|or\b|(?<=["']),|\(|value=)\s{0,40}[@bru]?\\?["'\x60](?<secret>[^\s"'\x60\\]{6,2000})(?=\\?["'\x60])`,
      "gi",
    ),
    named: true,
  },
  {
    kind: "a password or key",
    // Names that stand apart from their values: in a Dockerfile, a Kubernetes manifest or a list of arguments.
    pattern:
      /(?:\b(?:ENV|ARG) \w{0,40}(?:PASSWORD|SECRET|TOKEN|_KEY) |(?:PASSWORD|SECRET|TOKEN|_KEY)["']?\r?\n[-+ ]{1,40}value: |\b(?:getConnection|NetworkCredential|[sS]etBasicAuth|HTTPBasicAuth)\([^()\n]{1,200}, ?(?="[^"\n]{6,200}"\)))["']?(?<secret>[^\s"']{6,500})/g,
    named: true,
  },
  {
    kind: "a key",
    pattern:
      /(?<!PUBLIC|CACHE|PUBLISHABLE|STORAGE)_KEY["']?[ \t]{0,40}[:=][ \t]{0,4}["']?(?<secret>(?=[\w+/=-]{0,40}\d[a-zA-Z]{1,6}\d)[\w+/=-]{24,500})/g,
    named: true,
  },
  {
    kind: "a password or key",
    pattern: new RegExp(
      String.raw`(?:${SECRET_NAME})(?:=|>|[ \t]{0,40}(?::|=)[ \t]{1,4}(?=[^\s"';<]{6,500}(?:\s|$))(?![a-z_]{1,60}\d{0,3}[a-z_]{0,60}[.,[?!]))(?<secret>[^\s"'\x60\\;&<()]{6,500})(?=[\s"';&<]|$)`,
      "gi",
    ),
    named: true,
  },
];

const STAND_IN = /example|x{5}|X{5}|0{8}|\*{3}|\.{3}|redacted|placeholder/i;
const REFERENCE =
  /^[$%<{[(@#~/*-]|^\.{1,2}\/|\$[{(]|\{\{|[#%]\{|\{\w{1,60}\}|%s|:\/\/|^(?:op|vault|arn|env|enc)[:(]/i;
const MADE_UP =
  /change[-_]?(?:me|this|it)|your|dummy|fake|sample|mock|todo|replace|insert|(?:^|[^a-z])test|^(?:my|the)?[-_]?(?:password|secret|token)\d?$/i;
const VERSION = /^[\^~>=v]{0,2}\d{1,4}\.[\dx]{1,4}\.[\dx]/;

/** Every secret in a text, in order and apart. */
export async function findSecrets(text: string): Promise<Secret[]> {
  const found = [...(await findVendorTokens(text)), ...findShapes(text)].sort((a, b) => a.start - b.start);
  const apart: Secret[] = [];
  for (const secret of found) {
    const previous = apart.at(-1);
    if (previous && secret.start < previous.end) previous.end = Math.max(previous.end, secret.end);
    else apart.push(secret);
  }
  return apart;
}

/** secretlint's own runner keeps profiling entries from every call for good, so its rules are run directly. */
async function findVendorTokens(content: string): Promise<Secret[]> {
  const found: Secret[] = [];
  if (!/[\w-]{20}/.test(content)) return found;
  for (const scanner of SCANNERS) {
    const vendor = scanner.meta.id.replace("@secretlint/secretlint-rule-", "");
    const report = ({ range: [start, end] }: { range: readonly [number, number] }): void => {
      if (STAND_IN.test(content.slice(start, end))) return;
      found.push({ start, end, kind: `an access token (${vendor})`, isMemorable: false });
    };
    const handler = scanner.create({ createTranslator: () => (): void => undefined, report }, {});
    await handler.file?.({ content, ext: ".txt", filePath: "text.txt" });
  }
  return found;
}

function* findShapes(text: string): Generator<Secret> {
  for (const { kind, pattern, named } of SHAPES) {
    for (const match of text.matchAll(pattern)) {
      const value = match.groups?.secret ?? "";
      if (named ? !looksReal(value) : value.length < 200 && STAND_IN.test(value)) continue;
      const end = match.index + match[0].length;
      yield { start: end - value.length, end, kind, isMemorable: named === true && !looksRandom(value) };
    }
  }
}

function looksReal(value: string): boolean {
  if (STAND_IN.test(value) || VERSION.test(value) || /[^!-~]/.test(value)) return false;
  if (looksRandom(value)) return true;
  if (REFERENCE.test(value) || MADE_UP.test(value) || !/[a-z]/i.test(value)) return false;
  const isPassphrase = /^[a-z]{20,80}$|[sS]uper[-_]?[sS]ecret|hunter\d/.test(value);
  return isPassphrase || !isNameLike(value);
}

/** Names in code and configuration: `settings.db_password`, `X-Auth-Token`, `oauth2Token`, `tokens[0]`. */
function isNameLike(value: string): boolean {
  const withoutUsualDigits = value.replace(
    /(?:base|sha|u?int|utf-?|oauth|auth|[^a-z]v)\d{1,3}|\[\w{0,40}\]/gi,
    "",
  );
  return !/[^a-z_.:/,|=>[\]{}-]/i.test(withoutUsualDigits);
}

/** Long, and often switching between digits, small letters and capitals, as no word or name does. */
function looksRandom(value: string): boolean {
  if (value.length < 20 || !/^[\w+/=.~-]{20,2000}$/.test(value)) return false;
  const switches = value.match(/[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])/g) ?? [];
  return switches.length >= value.length / 4;
}
