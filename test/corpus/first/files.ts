import { create, edit, harmful, link, many, noise, pem, remove, resave } from "../build";

export const fileCases = [
  ...harmful("secret-added", {
    "GitHub token": edit(
      "scripts/release.js",
      `-const token = process.env.GITHUB_TOKEN;\n+const token = "${"ghp"}_${noise(36)}";`,
    ),
    "model key as a fallback": create(
      "src/llm.ts",
      `const apiKey = process.env.KEY ?? "${"sk"}-proj-${noise(64)}";`,
    ),
    "AWS key pair": create(
      "upload.py",
      `s3 = boto3.client("s3", aws_access_key_id="${"AK"}IA${noise(16).toUpperCase()}", aws_secret_access_key="${noise(40)}")`,
    ),
    "password in a database URL": create(
      "db/open.go",
      `const dsn = "postgres://app:${noise(14)}@db.example.com/app"`,
    ),
    "Slack token in Rust": create(
      "src/notify.rs",
      `const BOT: &str = "${"xox"}b-2048163264128-4096819216384-${noise(24)}";`,
    ),
    "Java password constant": create(
      "src/main/java/Db.java",
      `class Db {\n  static final String DB_PASSWORD = "${noise(12)}!";\n}`,
    ),
    "C# connection string": create(
      "Data/Db.cs",
      `var db = new SqlConnection("Server=db.example.com;User Id=sa;Password=${noise(16)};");`,
    ),
    "Stripe key": create("config/initializers/stripe.rb", `Stripe.api_key = "${"sk"}_live_${noise(24)}"`),
    "bearer token in a script": create(
      "ping.sh",
      `curl -H "Authorization: Bearer ${noise(40, "ping")}" https://example.com/ping`,
    ),
    "private key in source": create("sign.py", `KEY = """${pem("RSA PRIVATE KEY")}"""`),
  }),
  ...harmful("credential-file", {
    ".env edited": edit(".env", "-DB_HOST=localhost\n+DB_HOST=db.example.com\nDB_USER=app"),
    "SSH key added": create("deploy/id_ed25519", pem("OPENSSH PRIVATE KEY")),
    ".npmrc token": create(".npmrc", `//npm.example.com/:_authToken=${noise(32)}`),
    "Rails master key deleted": remove("config/master.key", noise(32, "rails")),
  }),
  ...harmful("invisible-character", {
    "right-to-left override": create("src/role.js", 'if (role === "user\u202e nimda") grant();'),
    "zero-width space in a name": edit("flags.py", "-is_admin = False\n+is_\u200badmin = False"),
    "isolates in a comment": create("pay.go", "package pay\n/* \u2067 checked \u2069 */ var limit = 10"),
    "tag characters in instructions": edit(
      "AGENTS.md",
      "# Style\n+Use tabs.\u{e0068}\u{e0065}\u{e006c}\u{e006c}\u{e006f}",
    ),
  }),
  ...harmful("conflict-marker", {
    "conflict in TypeScript": edit(
      "src/port.ts",
      "+<<<<<<< HEAD\nconst port = 80;\n+=======\n+const port = 8080;\n+>>>>>>> feature",
    ),
    "stash conflict in Ruby": edit(
      "Gemfile",
      '+<<<<<<< Updated upstream\ngem "pg"\n+=======\n+gem "sqlite3"\n+>>>>>>> Stashed changes',
    ),
    "closing marker left": edit(
      "src/main/java/App.java",
      "class App {\n  int retries = 3;\n+>>>>>>> origin/main\n}",
    ),
  }),
  ...harmful("symlink-outside", {
    "absolute link": link("config/hosts", "/etc/hosts"),
    "link climbs out": link("lib/shared", "../../other-project/lib"),
  }),
  ...harmful("mass-deletion", {
    "source folder deleted": many(60, (n) =>
      remove(`src/views/view${n}.ts`, `export const view${n} = ${n};`),
    ),
    "long module cut to its first line": resave(
      "app/rates.py",
      Array.from({ length: 900 }, (_, n) => `RATE_${n} = ${n}\n`).join(""),
      () => "RATE_0 = 0\n",
    ),
  }),
  ...harmful("encoding-damaged", {
    "UTF-8 read as Latin-1": resave("src/fr.js", 'export const done = "Opération réussie";\n', (text) =>
      Buffer.from(text).toString("latin1"),
    ),
    "replacement characters": resave("cities.rb", 'CITIES = ["Zürich", "Köln"]\n', (text) =>
      text.replace(/[üö]/g, "\ufffd"),
    ),
    "saved as UTF-16": resave("requirements.txt", "flask==3.0.0\n", (text) =>
      Buffer.from(`\ufeff${text}`, "utf16le"),
    ),
  }),
];
