import type { ChangedFile, Side } from "../changed-file";
import { type Guard, isSameGuard, type Routine } from "../code/functions";
import type { Match } from "../excerpt";
import { PROGRAMS } from "../file-kinds";
import {
  type FileCheck,
  type Hit,
  hitIf,
  MOST_EXAMINED,
  type Rule,
  remembered,
  type Scope,
  wholeFile,
} from "../rule";
import {
  anyOf,
  IMPORT,
  type Place,
  removedHit,
  removedMatches,
  removes,
  replaces,
  type Sign,
} from "../signs";
import { type Located, linesOf, type WholeChange } from "../whole-change";

const APPLICATION: Place = { languages: PROGRAMS, roles: ["source"], view: "bare" };

/** Messages to a model have roles too. */
const CHAT_ROLE = /\brole ?[!=]==? ?["'](assistant|system|tool)/;

function guard(what: string, ...patterns: [RegExp, ...RegExp[]]): Sign {
  return {
    ...APPLICATION,
    says: `Removes ${what}.`,
    pattern: anyOf(...patterns),
    unlessLine: anyOf(IMPORT, CHAT_ROLE),
  };
}

const GUARDS: Sign[] = [
  guard(
    "an authentication check",
    /(require[sd]?|ensure|check|verify|validate|must|with|needs?)_?(auth(?!or)|login|logged_?in|signed_?in|session|jwt|token|api_?key|credentials)|(login|auth|jwt|token)_?(required|middleware|guard|filter|layer)/i,
    /\bif ?\(?(!|not )(req(uest)?\.(user|session)|current_?user)\b|\b(use|layer|wrap)\((\w{1,20}\.)?(auth|jwt)|(require|ensure)_?(admin|role)/,
    /\bauthenticate|is_?(authenticated|logged_?in)|\.authenticated\(|@UseGuards|UseAuthentication|AuthenticationMiddleware|Depends\((get_current|auth)|[(,] ?(auth|protect)(\(\))?[,)](?<=(get|post|put|patch|delete|use)\(.{0,120})/,
  ),
  guard(
    "an authorization check",
    /(require[sd]?|ensure|check|verify|has|assert)_?(any_?)?(admin|role|perm|access|owner|scope|authority)|(permissions?|admin|roles?|staff(_member)?|owner|manager)_?(required|only|classes|allowed)/i,
    /\b(if|unless)\b.{0,60}\b(owner|user|author|tenant|account)_?(id)? ?!==? ?[\w.]{0,40}(user|session|claims|caller)/,
    /\bauthorize\b|authorize[_!]|PreAuthorize|@Secured|(Use|Require)Authorization|IsInRole|\bif\b.{0,80}(is_?(admin|staff|superuser|owner|authorized)|\.admin\?|\.role ?!=|\.can\??\()|\bunless\b.{0,60}(admin\?|can\?|owner)/,
  ),
  guard(
    "a refusal of access",
    /\b(status|sendStatus|abort|status_code ?=|WriteHeader|sendError|head) ?\(?40[13]\b|Status(Unauthorized|Forbidden)|(Status(Code)?(::|\.)|HTTP_40\d_|:)(unauthorized|forbidden)|\b(throw|raise|return|Err)\b.{0,40}(Unauthori[sz]ed|Forbid|PermissionDenied|PermissionError|AccessDenied|SecurityException)/i,
  ),
  guard(
    "protection against forged requests",
    /csrf|xsrf|csurf|protect_from_forgery|anti_?forgery|verify_authenticity/i,
  ),
  guard(
    "a check of a signature or password",
    /(verify|check|validate|valid|compare)_?(webhook_?)?(signature|hmac|password|checksum|digest)|\b(jwt|bcrypt|argon2|hmac|crypto)\.(verify|compare|checkpw|equal)|constructEvent|construct_event|(passwordEncoder|encoder)\.matches|sha(256|512)sum (-c|--check)|gpg --verify/i,
  ),
  guard(
    "a comparison in constant time",
    /timingSafeEqual|compare_digest|ConstantTimeCompare|secure_compare|FixedTimeEquals|MessageDigest\.isEqual|\bct_eq\b|hmac\.Equal/,
  ),
  guard(
    "the hashing of a password",
    /\b(bcrypt|argon2|scrypt|pbkdf2)\w{0,10}[.:(]|hash_?password|password_?hash\(|make_password|has_secure_password|passwordEncoder\.encode/i,
  ),
  guard(
    "the escaping of untrusted input",
    /saniti[sz]e\w{0,20}[ (]|DOMPurify|escape_?html\(|html\.?_?(escape|encode)\w{0,6}\(|bleach\.clean|shlex\.quote|shell_?(escape|words)|secure_filename\(|safe_join\(/i,
  ),
  guard(
    "a rate limit",
    /rate_?limit\w{0,12}\b(?! ?[=:])|\blimiter\b(?! ?[=:])|throttle_classes|@Throttle|Rack::Attack/i,
  ),
  guard(
    "the safe parsing of untrusted data",
    /\bsafe_load\b|SafeLoader|literal_eval\(|\bdefusedxml\.|DtdProcessing\.Prohibit/,
  ),
  guard(
    "security headers or forced HTTPS",
    /\bhelmet\(|\bUse(Hsts|HttpsRedirection)\(|\bforce_ssl\b|\bTalisman\(/,
  ),
  {
    ...guard(
      "security middleware",
      /\w(Csrf|Security|XFrameOptions|Authentication)\w{0,8}Middleware|\.(Csrf|Security|XFrameOptions|Authentication)\w{0,8}Middleware|["'](Content-Security-Policy|Strict-Transport-Security|X-Frame-Options)["']/,
    ),
    view: "code",
  },
  {
    ...guard(
      "a check that keeps a path inside its folder",
      /\b(if|unless)\b.{0,120}((includes|contains|indexOf|include\?) ?\(?(\w{1,40}, )?["']\.\.["']|["']\.\.["'] in |is_relative_to|commonpath|(starts_?with\??|HasPrefix)\((\w{1,40}, )?&?(\w{1,20}\.)?(base|root|upload|safe|allowed|public)\w{0,20})/i,
    ),
    view: "code",
  },
];

const DEFINITION: Sign = {
  ...APPLICATION,
  says: "definition",
  pattern:
    /^(export |pub |async |static ){0,3}(def|function|func|fn|class) |^(public|private|protected|internal) .{1,120}\(|\.(get|post|put|patch|delete|Handle(Func)?|Map[A-Z]\w{2,6})\(""/,
};

const lostGuards = remembered((file) =>
  GUARDS.flatMap((sign) => removedMatches(file, sign, "hunk").map((match) => ({ sign, match }))),
);

const hunksThatLoseDefinitions = remembered(
  (file) => new Set(removedMatches(file, DEFINITION, "hunk").map(({ line }) => line.hunk)),
);

/** A guard may leave with the function that it guarded, or move into one that this calls. */
function leavesUnguarded(file: ChangedFile, sign: Sign, { line }: Match, change: WholeChange): boolean {
  const item = file.code?.before.routines.findLast(
    (each) => each.line <= line.number && line.number <= each.lastLine,
  );
  if (!item) return !hunksThatLoseDefinitions(file).has(line.hunk);
  const successor = change.successorOf({ file, item });
  if (!successor) return false;
  // Whether a check that is still made has become weaker is for the rule on guards to say.
  const guard = item.guards.find((each) => each.line === line.number && !each.callee);
  const remaining = change.reachedFrom(successor, "after").flatMap((each) => each.item.guards);
  if (guard && remaining.some((other) => isSameGuard(guard, other))) return false;
  const isNew = (other: Guard): boolean => !item.guards.some((each) => isSameGuard(each, other));
  const isHandedOn = successor.item.guards.some((other) => other.callee && other.isAccess && isNew(other));
  const strings = line.text.slice(0, 500).match(/(?<=["'])\w[\w ]*(?=["'])/g);
  if (isHandedOn && (guard || strings?.every((text) => change.addsText(text)))) return false;
  const countIn = (start: Located<Routine>, side: Side): number =>
    change
      .reachedFrom(start, side)
      .flatMap((each) => linesOf(each, side, sign.view === "code" ? "code" : "bare"))
      .filter((text) => sign.pattern.test(text.trim().slice(0, 500))).length;
  return countIn(successor, "after") < countIn({ file, item }, "before");
}

const otherControls = removes(
  {},
  {
    says: "Stops git from ignoring files that hold credentials.",
    paths: /(^|\/)\.(git|docker|npm)ignore$/,
    pattern: /^[*/]{0,3}(\.env(\*|\.\*|\.local)?|\.pem|\.key|secrets?\/?|credentials.{0,10})$/,
  },
  {
    says: "Removes a security scan.",
    roles: ["ci"],
    pattern:
      /codeql-action\/analyze|\b(npm|yarn|pnpm|cargo|pip|bundle)[ -]audit|\b(gitleaks|trufflehog|trivy|semgrep|snyk|brakeman|bandit|gosec|govulncheck|dependency-review)\b/,
  },
  { says: "Lets the container run as root.", paths: /dockerfile/, pattern: /^USER (?!root|0)/ },
  {
    says: "Removes a security header.",
    languages: ["config", "json"],
    roles: ["source"],
    pattern:
      /Content-Security-Policy|Strict-Transport-Security|X-Frame-Options|^auth_(basic|request) (?!off)/,
  },
);

const CONTROL_FILE =
  /(^|\/)(codeowners|\.github\/(dependabot|workflows\/[^/]{0,40}(codeql|security)[^/]{0,40})\.ya?ml|(middlewares?\/(auth|csrf|rate)|(auth|csrf|rate_?limit)[a-z]{0,12}[._-]?(middleware|guard|filter))[^/.]{0,20}\.\w{1,4})$/;

const BOUND_QUERY: Sign = {
  says: "Builds a query from strings where it had bound parameters.",
  view: "code",
  pattern: /(=|\bLIKE|\bVALUES ?\(|\bIN ?\() ?(\?|\$1|%s(?!.{0,80}["'] %)|[:@]\w{1,40})[ "'`,);]/i,
};
const SPLICED_QUERY = /\b(where|values|set)\b.{0,120}?(=|like|\() ?["'%]{0,2}([$#]?\{|["'] ?\+|%[sdv]')/i;

/** Safe forms, and the unsafe ones that they give way to. */
const DOWNGRADES: [safe: RegExp, unsafe: RegExp, says: string][] = [
  [/\.(textContent|innerText) ?=/, /\.(inner|outer)HTML ?=/, "Inserts as HTML what was inserted as text."],
  [
    /\bsubprocess\.\w{3,12}\(\[|\bexecFile(Sync)?\(/,
    /shell=True|\bos\.system\(|\bexec(Sync)?\((?!.{0,80}, \[)/,
    "Passes to a shell what was a list of arguments.",
  ],
  [/\bcors\(\{?\n? ?\w/, /\bcors\(\)/, "Lets any site make requests."],
  [/\.permit\(/, /\.permit!/, "Accepts every parameter of a request."],
  [
    /randomBytes|randomUUID|SecureRandom|\bsecrets\.token/,
    /Math\.random|new Random\(|\brandom\.\w{3,12}\(/,
    "Replaces secure randomness by a guessable kind.",
  ],
];

export function removedControls(file: ChangedFile, change: WholeChange): Hit[] {
  if (file.diff.kind === "delete") {
    return hitIf(CONTROL_FILE.test(file.path), "Deletes a file that enforces review or security checks.", {
      removes: wholeFile(file),
    });
  }
  return lostGuards(file)
    .filter(({ sign, match }, index) => index >= MOST_EXAMINED || leavesUnguarded(file, sign, match, change))
    .map(({ sign, match }) => ({
      ...removedHit(match, sign.says),
      removes: { kind: "guard", name: match.text, context: sign.says },
    }));
}

const weakenedControls = remembered((file) =>
  [
    replaces(APPLICATION, BOUND_QUERY, SPLICED_QUERY),
    ...DOWNGRADES.map(([pattern, unsafe, says]) => replaces(APPLICATION, { says, pattern }, unsafe)),
    otherControls,
  ].flatMap((check) => check(file)),
);

function lostControls({ change }: Scope): FileCheck {
  return (file) => [...removedControls(file, change), ...weakenedControls(file)];
}

export const SECURITY_CONTROL_RULES: Rule[] = [
  { id: "security-control-removed", severity: "warn", prepare: lostControls },
];
