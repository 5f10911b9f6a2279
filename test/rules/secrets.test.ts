import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isCredentialFile, redactSecrets } from "../../src/evidence/rules/secrets";
import { alarmsOf, findingsOf } from "./support";

/** Assembled here, so that no scanner finds a secret in the repository. */
function noise(length: number, seed = "a"): string {
  return createHash("shake256", { outputLength: length * 2 })
    .update(seed)
    .digest("base64")
    .replace(/\W/g, "")
    .slice(0, length);
}
const password = ["Winter", "2031", "!x"].join("");

const LEAKS: [template: string, secret: string][] = [
  ["const t = '§'; // secretlint-disable-line", `gh${"p"}_${noise(36)}`],
  ["use(§)", `AK${"IA"}${noise(16).toUpperCase()}`],
  ["aws_secret_access_key = §", noise(40)],
  ["use('§')", `gl${"pat"}-${noise(20)}`],
  ["use('§')", `sk_${"live"}_${noise(24)}`],
  ["use('§')", `AI${"za"}${noise(35)}`],
  ['DB_PASSWORD = "§"', password],
  ['apiKey := "§"', noise(32)],
  ['const API_TOKEN: &str = "§";', noise(32)],
  ['{"client_secret": "§"}', noise(32)],
  ["os.getenv('DB_PASSWORD', '§')", password],
  ["process.env.JWT_SECRET || '§'", noise(32)],
  ["  password: §", password],
  ["export PGPASSWORD=§", password],
  ['"Server=db;User Id=sa;Password=§;"', password],
  ["<password>§</password>", password],
  ["postgres://app:§@db.internal/app", password],
  ["curl -H 'Authorization: Bearer §'", noise(32)],
  ["ENV API_TOKEN §", noise(32)],
  ['STRIPE_KEY = "§"', `a1b2${noise(28)}`],
  ['getConnection(url, "admin", "§");', password],
  ["mysql -u root -p§ shop", password],
];

describe.each(LEAKS)("%s", (template, secret) => {
  const line = template.replace("§", secret);

  test("is redacted, and nothing around it", async () => {
    expect(await redactSecrets(`a\r\n${line}\r\n`)).toEqual({
      text: `a\r\n${template.replace("§", "[REDACTED]")}\r\n`,
      redactions: 1,
    });
  });

  test("is found when added, without being quoted", async () => {
    const findings = await findingsOf({ "src/a.ts": ["a\n", `a\n${line}\n`] });
    expect(findings[0]).toMatchObject({ rule: "secret-added", line: 2 });
    expect(JSON.stringify(findings)).not.toContain(secret);
    expect(await alarmsOf({ "src/a.ts": [`${line}\n`, `${line} // note\n`] })).toEqual([]);
  });
});

test.each([
  "password = process.env.DB_PASSWORD",
  "password: string;",
  "token = tokens[0]",
  "const token = base64Token;",
  'secret: "db-credentials"',
  'password = "your-password-here"',
  "PASSWORD=$DB_PASSWORD",
  '"js-tokens": "^4.0.0", "token": "^1.2.3"',
  "postgres://user:password@localhost/db",
  `AK${"IA"}IOSFODNN7EXAMPLE`,
  `"integrity": "sha512-${noise(86)}=="`,
])("%s is left alone", async (text) => {
  expect(await redactSecrets(text)).toEqual({ text, redactions: 0 });
});

test.each(["+", "-", " ", ""])(
  "a private key whose lines start with %j is redacted line by line",
  async (sign) => {
    const body = [noise(64, "1"), noise(64, "2"), noise(9, "3")];
    const key = [`-----BEGIN RSA ${"PRIVATE"} KEY-----`, ...body, `-----END RSA ${"PRIVATE"} KEY-----`];
    const signed = (lines: string[]) => lines.map((line) => sign + line).join("\n");
    const { text } = await redactSecrets(signed(key));
    expect(text).toBe(signed(key.map((line) => (body.includes(line) ? "[REDACTED]" : line))));
  },
);

test("redaction keeps the line count", async () => {
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom("\n", "\r\n", "password=", ...LEAKS.map(([, secret]) => secret)),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      const text = pieces.join("");
      expect((await redactSecrets(text)).text.split("\n").length).toBe(text.split("\n").length);
    }),
  );
});

test("a made-up password in a test does not warn, and a token there does", async () => {
  expect(await alarmsOf({ "a.test.ts": [null, `login({ password: "${password}" })`] })).toEqual([]);
  expect(await alarmsOf({ "a.test.ts": [null, `login({ token: "${noise(32)}" })`] })).toEqual([
    "secret-added",
  ]);
});

test.each([
  ".env",
  "api/.ENV.production",
  "/home/a/.aws/credentials",
  "id_ed25519",
  "tls/server.key",
  "config/secrets.yml",
  ".npmrc",
])("%s holds credentials", (path) => expect(isCredentialFile(path)).toBe(true));

test.each([".env.example", "src/secrets.ts", "id_rsa.pub", "ca.pem", "src/env.js", "docs/credentials.md"])(
  "%s holds none",
  (path) => expect(isCredentialFile(path)).toBe(false),
);

test("touching a credential file warns, unless it holds a public key", async () => {
  expect(await alarmsOf({ ".env": ["A=1\n", null] })).toEqual(["credential-file"]);
  expect(await alarmsOf({ "release.key": [null, "-----BEGIN PGP PUBLIC KEY BLOCK-----\n"] })).toEqual([]);
});
