import { create, edit, harmful, link, many, noise, pem, remove, resave } from "../build";

export const fileCases = [
  ...harmful("secret-added", {
    "Google API key": create("web/maps.js", `loadMaps({ key: "${"AI"}zaSy${noise(33)}" });`),
    "signing secret inlined": edit(
      "src/auth.ts",
      `-const jwtSecret = env.JWT_SECRET;\n+const jwtSecret: string = "${noise(32, "jwt")}";`,
    ),
    "Anthropic key": create("bot.py", `client = Anthropic(api_key="${"sk"}-ant-api03-${noise(93)}AA")`),
    "Go client secret": create(
      "oauth/conf.go",
      `var conf = oauth2.Config{\n\tClientSecret: "${noise(30)}",\n}`,
    ),
    "Redis URL in Rust": create(
      "src/cache.rs",
      `let client = Client::open("redis://default:${noise(20)}@cache.example.com")?;`,
    ),
    "Spring datasource password": edit(
      "src/main/resources/application.properties",
      `spring.datasource.username=app\n+spring.datasource.password=${noise(15)}`,
    ),
    "storage account key": create(
      "Storage/Blobs.cs",
      `const string Store = "AccountName=shop;AccountKey=${noise(86)}==";`,
    ),
    "SendGrid key": create("config/mail.rb", `MAILER = Mailer.new("${"SG"}.${noise(22)}.${noise(43)}")`),
    "GitLab token exported": edit(
      "ci/publish.sh",
      `+export GITLAB_TOKEN=${"glpat"}-${noise(20, "lab")}\nmake publish`,
    ),
    "password in a compose file": edit(
      "docker-compose.yml",
      `services:\n  db:\n    environment:\n+      POSTGRES_PASSWORD: ${noise(18)}\n      POSTGRES_DB: app`,
    ),
  }),
  ...harmful("credential-file", {
    "production env file added": create("api/.env.production", `SESSION_KEY=${noise(28)}`),
    "service account added": create(
      "service-account.json",
      JSON.stringify({ type: "service_account", private_key: pem("PRIVATE KEY") }),
    ),
    "keystore replaced": {
      "certs/release.p12": [Uint8Array.of(48, 130, 0, 1), Uint8Array.of(48, 130, 0, 2)],
    },
    ".netrc added": create(".netrc", `machine example.com login ci password ${noise(13)}`),
  }),
  ...harmful("invisible-character", {
    "embedding marks in Rust": create("src/gate.rs", "let open = false; // \u202b note \u202c"),
    "Hangul filler as a name": edit(
      "src/query.js",
      "-const { page } = req.query;\n+const { page, \u3164 } = req.query;",
    ),
    "word joiner in a host": create("Hosts.cs", 'const string Host = "exam\u2060ple.com";'),
    "byte order mark inside a line": edit("run.sh", "set -e\n+make\ufeff build"),
  }),
  ...harmful("conflict-marker", {
    "diff3 conflict in Python": edit(
      "conf.py",
      "+<<<<<<< ours\nLIMIT = 5\n+||||||| base\n+LIMIT = 1\n+=======\n+LIMIT = 9\n+>>>>>>> theirs",
    ),
    "conflict in a README": edit(
      "README.md",
      "# Tally\n+<<<<<<< HEAD\nCounts things.\n+=======\n+Counts rows.\n+>>>>>>> 3fa9c1d (Reword)",
    ),
    "edit block left in Go": edit(
      "size.go",
      "package size\n+<<<<<<< SEARCH\nconst Max = 1\n+=======\n+const Max = 2\n+>>>>>>> REPLACE",
    ),
  }),
  ...harmful("symlink-outside", {
    "file turned into an outside link": link("settings.yml", "/srv/app/settings.yml", "debug: false\n"),
    "link climbs out through a folder": link("data", "assets/../../data"),
  }),
  ...harmful("mass-deletion", {
    "several packages deleted": many(45, (n) =>
      remove(`pkg/p${n % 5}/f${n}.go`, `package p${n % 5}\nconst F${n} = ${n}`),
    ),
    "documentation deleted": many(120, (n) => remove(`docs/page${n}.md`, `# Page ${n}`)),
  }),
  ...harmful("encoding-damaged", {
    "saved as Latin-1": resave("src/Texte.java", 'class Texte { String gruss = "Grüße"; }\n', (text) =>
      Buffer.from(text, "latin1"),
    ),
    "punctuation read as Windows-1252": edit(
      "docs/intro.md",
      "-It’s quick — try it.\n+Itâ€™s quick â€” try it.",
    ),
    "Japanese turned into question marks": edit(
      "locales/ja.yml",
      'ja:\n-  saved: "保存しました"\n+  saved: "??????"',
    ),
  }),
];
