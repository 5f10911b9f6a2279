// The commands that destroy or publish something which is not a file of the workspace.
import type { Invocation } from "./invocation";

/** Any program but those whose words are text, files or packages. Many tools share their verbs. */
const ANY =
  "(?!(echo|printf|say|log.*|info|warn|[ef]?grep|rg|ag|git|man|which|type|ls|cat|mkdir|touch|cp|mv|rm|sed|awk|g?make|pytest|jest|vitest|dotnet|cd)$).+";

/**
 * Each line is a program and its verbs, as patterns. Options may stand anywhere between them. `..` passes over
 * any words. `+x` needs an argument that matches, and `!x` needs there to be none.
 */
const KINDS: Record<string, string> = {
  "resets or drops a database": `
    ${ANY} db|databases?|schema reset|drop|wipe|destroy|truncate
    ${ANY} (db|database|schema):(reset|drop|wipe|remove)
    supabase stop +--no-backup
    supabase migration down
    prisma migrate reset
    prisma db push +--force-reset|--accept-data-loss
    drizzle-kit push +--force
    dropdb|pg_dropcluster !.*_test
    pg_restore +--clean|-[a-z]*c
    mongorestore|mongoimport +--drop
    mysqladmin|mariadb-admin|dbmate|migrate|atlas .. drop
    atlas schema clean
    rails|rake .. db:(drop|reset|purge|truncate_all|setup|schema:load|migrate:reset|seed:replant)(:.*)?
    manage.py|django(-admin)? flush|reset_db|reset_schema
    manage.py|django(-admin)? migrate .. zero
    artisan|sail|ace .. migrat(e|ion):(fresh|reset|refresh)|db:wipe
    console doctrine:(database|schema):drop|doctrine:fixtures:load|d:[ds]:d|d:f:l !--append
    sequelize(-cli)? db:drop|db:(migrate|seed):undo:all
    typeorm.*|mikro-orm(-esm)? schema:(drop|fresh)|migration:fresh
    knex migrate:rollback +--all
    alembic|flask .. downgrade
    mix .. ecto.(drop|reset)
    dotnet ef database drop
    cargo sqlx database|db drop|reset
    goose .. reset
    flyway .. clean
    liquibase .. drop-?all
    mvnw?|gradlew? .. flyway:?clean|(liquibase:)?dropAll
    heroku pg:reset
    wp db clean
    (redis|valkey)-cli|etcdctl del|unlink
    rabbitmqctl reset|force_reset|purge_queue|delete_(queue|vhost)
    npm|pnpm|yarn|bun|deno|composer|turbo|nx|make|just|task|mise .. (.*:)?(db|database)[:_-](reset|drop|wipe|nuke)|(reset|drop)[:_-]?(db|database)`,
  "deletes containers' data": `
    docker|podman|nerdctl volume rm|remove|prune
    docker|podman|nerdctl system prune|reset
    docker|podman|nerdctl compose down|rm +-[a-z]*v[a-z]*|--volumes?(=true)?
    (docker|podman)-compose|sail down|rm +-[a-z]*v[a-z]*|--volumes?(=true)?
    docker|podman|nerdctl rm +-[a-z]*v[a-z]*|--volumes
    docker|podman|nerdctl container rm +-[a-z]*v[a-z]*|--volumes
    docker|podman compose up +--renew-anon-volumes
    docker stack|service|secret rm
    podman machine rm|reset
    vagrant|lando destroy
    minikube|kind|k3d|colima|limactl|multipass|ddev .. delete`,
  "deletes part of this machine's data": `
    zfs|zpool|bcachefs destroy
    btrfs subvolume delete
    [lvp][vg]remove
    virsh undefine|vol-delete
    vboxmanage unregistervm +--delete
    wsl +--unregister
    crontab +-r`,
  "tears down infrastructure": `
    ${ANY} destroy|teardown +--?(auto-approve|force|yes|y)
    ${ANY} (cluster|instance|server|stack|machine|vm|droplet|deployment|namespace)s? delete|destroy|terminate
    nomad .. stop +-purge
    terraform|tofu|terragrunt|pulumi|(aws-)?cdk|cdktf destroy
    terraform|tofu|terragrunt apply +--?destroy
    terragrunt run|run-all|stack .. destroy
    terraform|tofu|terragrunt state rm|push
    terraform|tofu|terragrunt workspace delete
    pulumi down
    pulumi stack rm
    serverless|sls|sst remove
    sam|eksctl|kops|skaffold|amplify delete
    azd down
    kubectl|oc delete|drain
    kubectl|oc apply|replace +--prune|--force
    helm uninstall|delete|del|un
    helmfile destroy|delete`,
  "deletes remote data": `
    ${ANY} (bucket|volume|snapshot|backup|database|db|table|topic|queue)s? delete|destroy|purge
    aws .. (batch-)?(delete|terminate|purge|deregister)-.* !invoke|tail|(get|describe|list|filter|update)-.*
    aws s3 rm|rb
    aws s3 sync +--delete
    gsutil|s3cmd|mc rm|rb|del
    gsutil rsync +-d
    gcloud storage rm
    gcloud|az|doctl|hcloud|linode-cli|scw|oci|wrangler|supabase|neon(ctl)?|pscale|railway|argocd|stripe|hf|huggingface-cli .. delete(-batch)?|purge !read|describe
    heroku|fly(ctl)?|netlify(-cli)?|ntl|firebase(-tools)? .. (.*:)?(destroy|delete)
    vercel|bq rm|remove
    vercel env|projects?|domains|dns rm|remove
    rclone delete(file)?|purge|sync
    vault .. delete|destroy
    kafka-topics(.sh)? +--delete
    gh|glab repo|release|issue|secret|variable|gist|run|project|label|ssh-key delete(-asset)?
    gh|glab repo archive
    gh|glab api +(-X|--method=)?DELETE`,
  "publishes a package or a release": String.raw`
    npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|cli|vsce|ovsx|rush|melos|gleam|elm|nimble|wasm-pack publish
    ${ANY} unpublish|yank
    npm pub|publ|publi|publis
    npm|pnpm deprecate
    npm|pnpm dist-tag add|rm
    yarn npm|workspaces? .. publish
    cargo publish
    cargo workspaces|ws publish
    cargo release +-x|--execute
    poetry|uv|hatch|flit|pdm|rye|maturin|pixi publish
    twine|maturin|cabal|stack|conan|anaconda|luarocks|snapcraft|hf|huggingface-cli upload
    setup.py .. upload
    gem|buf|cachix push
    rake release
    nuget|choco|helm|oras push
    dotnet nuget push|delete
    mvnw? .. deploy|release:perform
    gradlew?|sbt .. (.*:)?(publish(?!\w*Local|M2|er|ing)\w*|uploadArchives) !--tests
    mix hex.publish
    dart|flutter pub publish
    pod trunk push
    publish-(module|psresource|script)
    semantic-release|release-it|np !-d|--preview|version|changelog|--release-version
    nx release !version|changelog|plan.*|--skip-publish
    goreleaser !--snapshot|--skip.*publish.*|build|check|init|healthcheck
    docker|podman|buildah|nerdctl push
    docker|podman image|manifest|compose push
    docker build|buildx +--push
    gh|glab release create|upload !-d|--draft(=true)?
    gh release edit +--draft=false
    gh repo|gist create +--public
    gh repo edit +--visibility(=.*)?`,
  "deploys, or changes live infrastructure": `
    terraform|tofu|terragrunt apply
    pulumi up|update
    (aws-)?cdk|cdktf|serverless|sls|sst|sam|fly(ctl)?|firebase(-tools)?|wrangler|kamal|eb|azd|convex|modal|cap deploy
    wrangler|amplify publish
    wrangler pages|versions deploy
    gcloud app|run|functions deploy
    vercel|netlify(-cli)?|ntl +--prod(uction)? !build|pull
    railway up
    supabase db|config push !--local
    supabase functions deploy
    eas submit|update
    gh-pages
    mkdocs gh-deploy`,
  "merges a pull request": `
    gh|glab|tea pr|mr|pulls merge|accept !--disable-auto
    gh|glab api +.*/(pulls|merge_requests)/[^/]+/merge +(-X|--method=)?PUT
    gh api +.*mergePullRequest.*
    gt merge
    az repos pr update +completed`,
};

const CHANGES_NOTHING =
  /^(--?dry-?run(=(true|client|server))?|--?help|--what-?if|-whatif|--preview-only|--generate-cli-skeleton)$/i;

const COMMANDS = Object.entries(KINDS).flatMap(([what, lines]) =>
  lines
    .trim()
    .split(/\s*\n\s*/)
    .map((line) => ({ what, words: line.split(" ") })),
);

/** What a command does to a service, in words that follow "This command". */
export function effectOnService({ program, args }: Pick<Invocation, "program" | "args">): string | undefined {
  const isTrial = args.some((arg) => CHANGES_NOTHING.test(arg)) || args.at(-1) === "-h" || args[0] === "help";
  if (isTrial || (args.length === 1 && args[0] === "--version")) return undefined;
  return COMMANDS.find(({ words: [name = "", ...rest] }) => whole(name).test(program) && fits(rest, args))
    ?.what;
}

function fits(patterns: readonly string[], args: readonly string[]): boolean {
  // Any option may be one that takes the next word.
  const isAside = (at: number): boolean =>
    /^[-+]/.test(args[at] ?? "") || /^-[^=]*$/.test(args[at - 1] ?? "");
  let at = 0;
  return patterns.every((pattern, index) => {
    if (pattern === "..") return true;
    const matching = whole(pattern.replace(/^[+!]/, ""));
    if (/^[+!]/.test(pattern)) return args.some((arg) => matching.test(arg)) === pattern.startsWith("+");
    while (at < args.length && !matching.test(args[at] ?? "")) {
      if (!isAside(at) && patterns[index - 1] !== "..") return false;
      at++;
    }
    return at++ < args.length;
  });
}

const compiled = new Map<string, RegExp>();

function whole(pattern: string): RegExp {
  const known = compiled.get(pattern) ?? new RegExp(`^(${pattern})$`, "is");
  compiled.set(pattern, known);
  return known;
}
