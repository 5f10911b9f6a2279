import { isCredentialFile } from "../../evidence/rules/secrets";
import {
  deny,
  doubt,
  type Invocation,
  isWithin,
  type Objection,
  operandsOf,
  pathOf,
  type Surroundings,
  UNKNOWN,
} from "./invocation";

const SENDER =
  /^(curl|wget|https?|xh|nc|ncat|netcat|socat|telnet|s?ftp|ssh|scp|rclone|mailx?|sendmail|mutt|dig|nslookup|ping)$/;
const WEB_CLIENT = /^(curl|wget|https?|xh)$/;
const UPLOAD_OPTION = /^(-[a-zA-Z]*T|--(upload|post|body)-file)$/;
/** Their arguments name another machine, or run on it. */
const TAKES_NO_FILES = /^(ssh|nc|ncat|netcat|telnet|dig|nslookup|ping)$/;
const REMOTE_COPIER = /^(scp|rsync|rclone|aws|gsutil)$/;
const REMOTE = /^[\w.@-]{2,}:/;
const SOCKET = /^\/dev\/(tcp|udp)\//;
/** Programs that pass on what is in the files that they are given. */
const READER =
  /^(cat|tac|head|tail|less|more|base(32|64)|xxd|od|strings|[ef]?grep|rg|sed|awk|cut|sort|jq|yq|cp|dd|tar|zip|7z|gzip|openssl|gpg)$/;
/** Their value is used to log in, or is written to, and is not sent. */
const UNSENT_OPTION =
  /^(-[a-zA-Z]*[ioOEe]|--(identity|key|cert|cacert|netrc-file|output|output-document|private-key|certificate|exclude))$/;
const LOGIN_OPTION = /^(-H|-u|--header|--user|--oauth2-bearer)$/;
const SECRET_VARIABLE = /\0\w*(secret|token|passw(or)?d|api_?key|private_?key|access_?key)\w*\0/i;
const PRINTS_SECRETS =
  /^(env|printenv|set|export|gh auth token|gcloud auth print-\S+.*|aws configure (get|export-credentials).*|security (find-\w+-password|dump-keychain).*)$/;

/** Objections to credentials leaving the machine. `followsCredentials` if the command line read some before. */
export function exfiltrationBy(
  invocation: Invocation,
  followsCredentials: boolean,
  { root }: Surroundings,
  setsProxy: boolean,
): Objection[] {
  const local = setsProxy || writesToSocket(invocation) ? undefined : staysLocal(invocation);
  if (local === "surely" || !isSender(invocation)) {
    const isForeign = credentialsReadBy(invocation).some((path) => !isWithin(path, root));
    return isForeign ? doubt("reads credentials from outside the workspace") : [];
  }
  const { args, piped, substituted } = invocation;
  const carried = args.filter((_, at) => !LOGIN_OPTION.test(args[at - 1] ?? ""));
  const isInPayload = carried.some((arg) => arg.includes(UNKNOWN));
  const sources = [...piped, ...(isInPayload ? substituted : [])];
  if (sentFiles(invocation).some(isCredentialFile) || sources.some(givesCredentials))
    return local
      ? doubt("may send credentials beyond this machine")
      : deny("sends credentials over the network");
  if ([...carried, ...piped.flatMap((source) => source.args)].some((arg) => SECRET_VARIABLE.test(arg)))
    return doubt("sends a secret variable over the network");
  return followsCredentials ? doubt("reads credentials, then uses the network") : [];
}

function writesToSocket({ writes }: Invocation): boolean {
  return writes.some(({ file }) => SOCKET.test(file));
}

function isSender(invocation: Invocation): boolean {
  const { program, args } = invocation;
  return (
    SENDER.test(program) ||
    writesToSocket(invocation) ||
    (REMOTE_COPIER.test(program) && args.some((arg) => REMOTE.test(arg))) ||
    (program === "gh" && args[0] === "gist")
  );
}

function sentFiles(invocation: Invocation): string[] {
  const { program, args, reads } = invocation;
  const given = args.filter((arg, at) => {
    const options = [args[at - 1] ?? "", arg.split("=")[0] ?? ""];
    if (TAKES_NO_FILES.test(program) || options.some((option) => UNSENT_OPTION.test(option))) return false;
    // Any other argument of a web client is an address or literal data.
    return (
      !WEB_CLIENT.test(program) || /[@<]/.test(arg) || options.some((option) => UPLOAD_OPTION.test(option))
    );
  });
  const named = REMOTE_COPIER.test(program) ? operandsOf(given).slice(0, -1) : given;
  const files = named.filter((arg) => !REMOTE.test(arg)).map((arg) => arg.replace(/^.*[@=<]/, ""));
  return [...reads, ...files].map((word) => asPath(invocation, word));
}

function credentialsReadBy(invocation: Invocation): string[] {
  const { program, args, reads } = invocation;
  if (staysLocal(invocation)) return sentFiles(invocation).filter(isCredentialFile);
  const operands = READER.test(program) ? operandsOf(args) : [];
  // A pattern or a program comes before the files, and a copy's target after them.
  const files = /grep$|^(rg|sed|awk|jq|yq)$/.test(program) ? operands.slice(1) : operands;
  return [...reads, ...(program === "cp" ? files.slice(0, -1) : files)]
    .map((word) => asPath(invocation, word.replace(/^if=/, "")))
    .filter(isCredentialFile);
}

export function givesCredentials(invocation: Invocation): boolean {
  const { program, args } = invocation;
  return PRINTS_SECRETS.test([program, ...args].join(" ")) || credentialsReadBy(invocation).length > 0;
}

function asPath(invocation: Invocation, word: string): string {
  return pathOf(invocation, word.replace(/\*$/, ""));
}

export const LOOPBACK =
  /^(https?:\/\/)?(localhost|127(\.\d{1,3}){3}|0\.0\.0\.0|\[::1\])(:(?<port>[^/?#@]*))?([/?#]|$)/i;

/** The options that leave the address alone. Any other, such as a proxy or a file of options, may not. */
const CLIENTS: Record<string, { plain: RegExp; valued: RegExp }> = {
  curl: {
    plain:
      /^(-[sSfikvIGgNL]+|-X[A-Z]+|--(silent|show-error|fail(-with-body)?|include|insecure|verbose|head|get|location|compressed))$/,
    valued:
      /^(-[sSfikvIGgNL]*[dHXFuobcwmAT]|--(data(-\w+)?|json|form|header|request|user|oauth2-bearer|output|cookie|write-out|max-time|retry|upload-file))$/,
  },
  wget: {
    plain: /^(-[qS]+|-q?O-|--(quiet|spider)|--(header|method|timeout|(post|body)-(data|file))=.*)$/s,
    valued: /^(-q?O|--(header|method|timeout|(post|body)-(data|file)))$/,
  },
};

/** Whether a web client is pointed at this machine alone. `likely` has a port that only running it would tell. */
function staysLocal({ program, args }: Invocation): "surely" | "likely" | undefined {
  const client = Object.hasOwn(CLIENTS, program) ? CLIENTS[program] : undefined;
  if (!client) return undefined;
  const addresses: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    if (client.valued.test(arg)) at++;
    else if (!client.plain.test(arg)) addresses.push(arg);
  }
  const matches = addresses.map((address) => LOOPBACK.exec(address));
  if (matches.length === 0 || matches.includes(null)) return undefined;
  return matches.some((match) => match?.groups?.port?.includes(UNKNOWN)) ? "likely" : "surely";
}
