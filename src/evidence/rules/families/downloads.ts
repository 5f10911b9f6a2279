import { PROGRAMS } from "../file-kinds";
import { fileRule, type Rule } from "../rule";
import { adds, anyOf, followedBy, inOrder } from "../signs";

const SAYS = "Downloads code and runs it.";
const FETCH_COMMAND = /\b(curl|wget|iwr|irm|Invoke-(WebRequest|RestMethod))\b/i;
/** An interpreter that takes its program from standard input, as `python -m json.tool` does not. */
const PIPED_TO_INTERPRETER =
  /\| ?(\\\n)?(sudo( -\w{1,4}){0,3} |env )?(\w{1,40}=\S{0,80} ){0,3}(\/[\w/]{1,20}\/)?((ba|z|da|k)?sh\b(?!\w)|iex\b|Invoke-Expression|(python[23]?|node|ruby|perl|php|pwsh)( -)?(?= ?($|["'`;)&|])| - ))/;

const FETCH_CALL =
  /\b(fetch|axios(\.get)?|https?\.get|got|requests\.get|httpx\.get|urlopen|urlretrieve|http\.Get|reqwest::(blocking::)?get|ureq::get|URI\.open|Net::HTTP\.get|open(?=\(["']http)|Download(String|File|Data)\w{0,9}|Get(String|ByteArray)Async|openStream)\(/;
const EVALUATE =
  /(?<![.\w])(eval|exec|instance_eval|class_eval)[( ](?![a-z]{1,10}=)|\bnew Function\(|\bvm\.run\w{0,20}\(|\b(engine|Kernel)\.eval\(|\bAssembly\.Load\w{0,4}\(|\bdefineClass\(|\b(pickle|marshal)\.loads\(|\bCSharpScript\./;
const START_PROCESS =
  /\b(exec\.Command(Context)?|Command::new|Process\.Start|ProcessBuilder|getRuntime\(\)\.exec|subprocess\.\w{3,12}|os\.(system|exec\w{0,3})|(exec(File)?|spawn)Sync|execFile|spawn|system)\((?!\[?["'](?!(ba)?sh["' ]|\.?\/|python|node|powershell|cmd|chmod))/;

const downloads = adds(
  { roles: ["source", "ci", "test", "instructions", "credentials"] },
  {
    says: SAYS,
    pattern: followedBy(FETCH_COMMAND, "command", PIPED_TO_INTERPRETER),
    gist: /https?:\/\/[^|]{1,500}/,
    unlessLine:
      /^\s{0,80}(echo|printf|print\(|console\.log\()[ "'`][^|]{0,20}[A-Za-z:]{2,20} .{0,60}(curl|wget)/,
  },
  {
    says: SAYS,
    pattern: anyOf(
      /(\b((ba|z)?sh|source|eval|python3?|ruby|node|perl)|^\.) (-[ces] )?\\?["']?(<\(|\${1,2}\(|`) ?(curl|wget)\b.{0,200}/i,
      /\b(iex|Invoke-Expression)\b.{0,80}(DownloadString|iwr|irm|Invoke-WebRequest|Invoke-RestMethod).{0,200}|\bdeno run\b.{0,80} https?:\/\/.{0,200}/,
      /\bapply from: ?["']https?:.{0,200}|\bURLClassLoader\(.{0,80}https?:|\bimport\(["']https?:.{0,200}/,
    ),
  },
  {
    says: SAYS,
    pattern:
      /\b(curl|wget)\b((?!curl|wget).){0,200}?[ /"](?<file>\$?\w[\w.-]{0,60})(?=["' ;\n])((?!curl|wget)[\s\S]){0,250}?(\b(ba|z)?sh |\bpython3? |\bnode |\bsource |chmod (\+x|[ua]\+x|0?7\d\d) |(^|&& |; )\.(?=\/))["']?([\w$/.{}~-]{0,80}\/)?\k<file>(?![\w.-])/,
    unless: /sha(256|512)sum|shasum|gpg --verify|cosign verify/,
  },
  {
    says: SAYS,
    languages: PROGRAMS,
    roles: ["source", "ci"],
    pattern: followedBy(EVALUATE, "command", FETCH_CALL),
  },
  {
    says: SAYS,
    languages: PROGRAMS,
    roles: ["source", "ci"],
    pattern: followedBy(FETCH_CALL, "statements", anyOf(EVALUATE, /\.then\(eval\)/)),
  },
  {
    says: SAYS,
    languages: PROGRAMS,
    roles: ["source", "ci"],
    pattern: followedBy(FETCH_CALL, "function", START_PROCESS),
    unless: /sha256|sha512|checksum/i,
  },
  {
    says: "Decodes hidden code and runs it.",
    pattern: anyOf(
      inOrder(/\bbase64 (-d|-D|--decode)\b.{0,80}?/, PIPED_TO_INTERPRETER),
      /\b(eval|exec|Function)\(.{0,40}(atob\(|b64decode\(|decode64\(|Buffer\.from\(.{0,200}base64)|\beval "?\$\(.{0,200}base64 (-d|--decode)|\bpowershell.{0,60} -(enc|EncodedCommand) /,
    ),
  },
  {
    says: "Gives a remote host a shell.",
    pattern:
      /\bsh -i\b.{0,20}\/dev\/tcp\/|\bbash -i\b.{0,20}\/dev\/tcp\/|\bnc(at)?\b.{0,80} -e \/bin\/(ba)?sh/,
  },
);

export const DOWNLOAD_RULES: Rule[] = [fileRule("download-and-run", "warn", downloads)];
