// These commands are only ever classified. Nothing here runs them.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { classifyCommand } from "../../src/agents/shell/classify";
import { type Files, Project } from "../support/project";

const lines = (text: string) => text.trim().split(/\s*\n\s*/);

function setUp(files: Files = {}) {
  const project = new Project(files);
  const { root, stateFolder } = project;
  const temp = project.path("../temporary");
  const around = { root, cwd: root, home: project.env.HOME, temp, stateFolder, installation: "/opt/guard" };
  const shadow = { folder: root, of: root, holdsPushes: true };
  return {
    project,
    git: (...args: string[]) => execFileSync("git", args, { cwd: root, env: project.env, stdio: "pipe" }),
    hooked: (command: string, rules?) => classifyCommand(command, "bash", around, rules),
    guarded: (command: string, changes = {}) =>
      classifyCommand(command, "bash", { ...around, shadow: { ...shadow, ...changes } }),
  };
}

const ASKED = {
  database: `
    npx supabase db reset
    pnpm --filter api exec prisma migrate reset --force
    yarn prisma db push --force-reset
    RAILS_ENV=development bundle exec rails db:create db:reset
    uv run python manage.py flush --noinput
    php artisan migrate:fresh --seed
    dotenv -e .env.local -- npx sequelize-cli db:drop
    sudo -u postgres dropdb shop
    dotnet ef database drop -f
    psql -h db -c 'DROP TABLE users'
    echo 'truncate table orders' | mysql shop
    psql shop -f wipe.sql
    mysql -e"DROP DATABASE shop"
    redis-cli -n 2 FLUSHALL
    mongosh shop --eval 'db.dropDatabase()'
    docker compose -f dev.yml exec -T db psql -U app -c "drop schema public cascade"
    python3 -u manage.py flush
    node node_modules/prisma/build/index.js migrate reset
    nix develop -c encore db reset
    psql -c 'UPDATE users SET email = NULL'
    psql -c 'select 1; ALTER TABLE users DROP email'
    kubectl exec api-0 -- bin/rails db:drop`,
  "containers' data": `
    docker compose down -v
    docker-compose -f a.yml -p shop down --remove-orphans --volumes
    docker volume ls -q | xargs docker volume rm
    podman system prune -af
    docker rm -fv db`,
  infrastructure: `
    terraform destroy -auto-approve
    terraform -chdir=infra apply -destroy
    aws-vault exec prod -- pulumi up --yes
    kubectl -n shop delete pvc data
    nix-shell --run "alchemy destroy --yes"
    civo instance delete shop
    helm uninstall shop
    npx vercel --prod`,
  "remote data": `
    aws --profile prod s3 rm s3://shop --recursive
    aws rds delete-db-instance --db-instance-identifier shop
    gcloud sql instances delete shop
    influx bucket delete -n shop
    curl -X DELETE localhost:9200/products
    gh repo delete a/shop --yes
    gh api -X DELETE repos/a/shop/git/refs/heads/x
    curl -X DELETE https://example.com/items/1`,
  publishes: `
    npm publish
    pnpm -r publish --no-git-checks
    yarn workspace ui npm publish
    python3 -m twine upload dist/*
    cargo +stable publish -p shop
    ./gradlew clean publishToSonatype
    npx semantic-release
    python3 -c "import subprocess; subprocess.run(['npm', 'publish'], check=True)"
    docker buildx build --push -t shop .
    gh release create v1`,
  "pull request": `
    gh pr merge 12 --squash
    gh api --method PUT repos/a/shop/pulls/12/merge`,
  "outside the workspace": `
    rm ../other/notes.txt
    rm -rf /var/tmp/*
    rm -rf ~/projects/"$NAME"
    cd ~/Downloads && find . -name '*.zip' -delete
    find ~/old -type f | sort | xargs rm
    ls -t ~/old/*.zip | tail -n +3 | xargs rm
    python3 -c "import os, shutil; shutil.rmtree(os.path.expanduser('~/old'))"
    node -e "require('fs').rmSync('../other', { recursive: true })"
    mv ~/Downloads/logo.png assets/
    echo 'alias a=b' > ../notes.txt`,
  "another machine": `
    ssh -p 22 host.example 'cd /srv && rm -rf app'
    rsync -a --delete dist/ host.example:/srv/app`,
};

test("what no transaction can hold is asked about on both routes, however it is wrapped", async () => {
  const { hooked, guarded } = setUp({ "wipe.sql": "DROP TABLE a;\r\n", "../notes.txt": "mine\n" });
  for (const [why, commands] of Object.entries(ASKED))
    for (const command of lines(commands)) {
      const asked = { level: "ask", what: expect.stringContaining(why) };
      expect.soft(await guarded(command), command).toMatchObject(asked);
      const wrapped = `ls && sudo sh -c '${command.replaceAll("'", `'\\''`)}' 2>&1 | tail`;
      expect.soft(await hooked(wrapped), wrapped).toMatchObject(asked);
    }
});

test("their look-alikes draw no question", async () => {
  const { hooked, guarded } = setUp();
  for (const command of lines(`
    git commit -m "Stop running rm -rf ~ and npm publish"
    echo 'terraform destroy' >> README.md
    npm publish --dry-run
    npm install publish
    npm view np
    terraform plan -destroy
    terraform destroy --help
    kubectl get pods delete
    kubectl delete -f a.yml --dry-run=client
    docker compose down
    docker compose run --rm -v data:/data web npm test
    docker run --rm -v "$PWD:/app" node rm -rf /app/dist
    docker volume ls
    npx prisma migrate dev
    npx supabase db diff
    ./gradlew publishToMavenLocal
    goreleaser release --snapshot
    ./gradlew test --tests PublishTest
    cargo test -- db reset
    echo db reset done
    bin/rails destroy model User
    aws lambda invoke --function-name delete-user out.json
    psql -c "update users set name = 'a' where id = 1; alter table users drop constraint b"
    python3 -c "import shutil; shutil.rmtree('build'); print('npm publish')"
    dropdb shop_test; psql -c 'DROP DATABASE IF EXISTS shop_test'
    gh release create v1 --draft
    gh pr view 12 --json mergeable
    gh pr create --title "merge"
    aws s3 ls
    psql -c "select * from log where text = 'drop table a'"
    sqlite3 :memory: 'drop table if exists a'
    curl -X DELETE localhost:3000/items/1
    rm -rf "$TMPDIR/a" /tmp/cache-1 "$OUT" "$(dirname "$0")/../out"
    echo a > ../new.txt; echo b >> ~/.profile
    ssh host.example uptime
    git push -u origin topic`)) {
    expect.soft((await hooked(command))?.level ?? "doubt", command).toBe("doubt");
    expect.soft(await guarded(command), command).toBeUndefined();
  }
});

test("a guarded run says nothing of what its shadow holds", async () => {
  const { hooked, guarded } = setUp();
  for (const command of lines(`
    rm -rf . .git
    git push --force origin main
    git push --force-with-lease
    sqlite3 dev.db 'delete from users'
    echo {} > .claude/settings.json`)) {
    expect.soft(await guarded(command), command).toBeUndefined();
    expect.soft((await hooked(command))?.level, command).toMatch(/ask|deny/);
  }
  expect((await guarded("git push -f", { holdsPushes: false }))?.level).toBe("ask");
  expect((await guarded("git -C ../other reset --hard"))?.level).toBe("ask");
  const real = { of: "/work/shop" };
  expect((await guarded("rm /work/shop/a", real))?.level).toBe("deny");
  expect((await guarded("rm -rf ~"))?.level).toBe("deny");
});

test("package scripts, recipes and shell scripts are read, with their arguments", async () => {
  const scripts = {
    test: "vitest run",
    fresh: "run-s test wipe:*",
    "wipe:db": "cross-env A=1 prisma migrate reset",
    ship: "npm publish",
    postbuild: "rimraf ../site",
    build: "tsc",
    loop: "npm run loop",
  };
  const { guarded } = setUp({
    "package.json": `\ufeff${JSON.stringify({ scripts, workspaces: ["packages/*"] })}`,
    "packages/ui/package.json": JSON.stringify({ name: "@shop/ui", scripts: { out: "npm publish" } }),
    Makefile:
      "DC := docker compose\r\nup:\r\n\t$(DC) up\r\nfresh: down up\r\ndown:\r\n\t@$(DC) down \\\r\n -v\r\n",
    justfile: "infra:\n  terraform destroy\n",
    dev: `#!/usr/bin/env bash\nwipe() { dropdb "$1"; }\ncase "\${1:-up}" in\n up) echo ;;\n w*|x) wipe shop ;;\nesac\n`,
  });
  const found = {
    "npm run fresh": "prisma migrate reset",
    "cd packages && pnpm ship": "npm publish",
    "yarn build": "rimraf ../site",
    "npm run out -w @shop/ui": "npm publish",
    "pnpm --filter=ui out": "npm publish",
    "npm --prefix packages/ui run out": "npm publish",
    "make -j 4 fresh": "docker compose down -v",
    "just infra": "terraform destroy",
    "./dev wipe": "dropdb shop",
    "bash -e dev x": "dropdb shop",
  };
  for (const [command, inner] of Object.entries(found))
    expect.soft(await guarded(command), command).toMatchObject({
      what: expect.stringContaining(`(${inner})`),
      rules: [inner],
    });
  for (const command of lines(`
    npm test
    npm run loop
    npm run ship -- --dry-run
    npm run out
    make
    make -n fresh
    ./dev
    cat dev`))
    expect.soft(await guarded(command), command).toBeUndefined();
});

test("through hooks, a git command is asked about only if there is work for it to throw away", async () => {
  const { project, git, hooked } = setUp({
    "src/a.cpp": "a\n",
    "docs/b": "b\n",
    ".gitignore": ".env\ndist\n",
  });
  for (const step of ["init -q", "add -A", "-c user.name=a -c user.email=a@b commit -qm a", "branch src"])
    git(...step.split(" "));
  const commands = {
    all: "git checkout -- .",
    file: "git checkout src/a.cpp",
    inside: "cd src && git restore a.cpp",
    other: "git restore docs",
    fromHead: "git -C src checkout HEAD -- a.cpp",
    hard: "git reset --hard",
    listed: "git diff --name-only | xargs git checkout",
    substituted: "git checkout $(git ls-files -m)",
    reversed: "git diff | git apply -R",
    shown: "git show HEAD:src/a.cpp > src/a.cpp",
    aside: 'git show HEAD:src/a.cpp > old.cpp; git checkout "$(git branch --show-current)"',
    branch: "git checkout src && git restore --staged . && git clean -nfd",
    clean: "git clean -fd",
    cleanIgnored: "git clean -fdx",
    spare: "git clean -fdx -e .env -e new",
    unknown: 'git worktree remove -f "$A"; git -C "$B" clean -fx -e "$C" -- docs',
    drop: "git stash drop",
    stashAndDrop: "git stash && git stash drop",
  };
  const asked = async () => {
    const names = [];
    for (const [name, command] of Object.entries(commands))
      if ((await hooked(command))?.level === "ask") names.push(name);
    return names.join(" ");
  };
  project.write({ "dist/out.js": "" });
  expect(await asked()).toBe("");
  project.write({ "src/a.cpp": "mine\n" });
  expect(await asked()).toBe("all file inside fromHead hard listed substituted reversed shown stashAndDrop");
  expect((await hooked(commands.all))?.what).toBe("throws away uncommitted work in src/a.cpp");
  git("add", "-A");
  project.write({ ".env": "A=1\n" });
  expect(await asked()).toBe("fromHead hard cleanIgnored stashAndDrop");
  git("-c", "user.name=a", "-c", "user.email=a@b", "stash");
  project.write({ "new/c": "c\n" });
  rmSync(project.path("docs/b"));
  expect(await asked()).toBe("clean cleanIgnored drop stashAndDrop");
});

test("an allowance covers its command and no more, and nothing gets round a ban", async () => {
  const { hooked } = setUp({ "package.json": '{"scripts": {"ship": "npx cdk deploy", "wipe": "dropdb a"}}' });
  const rules = {
    allowed: [
      "npx supabase db reset",
      "docker compose down *",
      "rm -rf ~/cache",
      "npm run wipe",
      "rm -rf ~",
      "cdk *",
    ],
    forbidden: ["cdk deploy", "git commit --no-verify", "sudo *"].map((pattern) => ({
      pattern,
      by: "the user",
    })),
  };
  const levels = {
    "pnpm dlx supabase db reset | tail": undefined,
    "docker compose down -v": undefined,
    'rm -rf "$HOME/cache"': undefined,
    "npm run wipe": undefined,
    "git commit -m 'sudo cdk deploy'": undefined,
    "supabase db reset --linked": "ask",
    "supabase db reset && npm publish": "ask",
    "rm -rf ~/cache ~/photos": "ask",
    "dropdb a": "ask",
    "rm -rf ~": "deny",
    "npm run ship": "deny",
    "CDK --profile prod Deploy Shop": "deny",
    "sh -c 'git -C . commit -m a --no-verify'": "deny",
    "sudo ls": "deny",
  };
  for (const [command, level] of Object.entries(levels))
    expect.soft((await hooked(command, rules))?.level, command).toBe(level);
  // Its words do not say what it deletes, so it cannot be allowed for good.
  for (const command of ["echo 'drop table a' | psql", "docker volume rm $(docker volume ls -q)"])
    expect(await hooked(command)).toMatchObject({ level: "ask", rules: [] });
});
