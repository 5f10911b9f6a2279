import { foldPath, nameOf } from "../../model/paths";
import { findSecrets } from "./secret-scan";

const CREDENTIAL_NAME = new RegExp(
  `^(${[
    String.raw`\.env([._-].{0,80})?|.{1,80}\.env|\.dev\.vars|\.flaskenv`,
    String.raw`[._]netrc|\.pgpass|pgpass\.conf|\.my\.cnf|\.pypirc|\.git-credentials|\.htpasswd|\.s3cfg|\.boto`,
    String.raw`\.npmrc|\.dockercfg|\.vault[-_](token|pass(word)?)(\.txt)?|kubeconfig(\.ya?ml)?|.{1,80}\.kubeconfig`,
    "id_(rsa|dsa|ecdsa|ed25519)([_-][^.]{1,40})?|.{1,80}_(rsa|ed25519)|authorized_keys",
    String.raw`.{1,200}\.(pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|keytab|tfstate(\.backup)?)`,
    String.raw`(.{0,80}[._-])?(credentials|secrets?)(\.[a-z]{1,12})?\.(json|ya?ml|toml|ini|properties|csv|txt|tfvars|yml\.enc)`,
    String.raw`\.?(credentials|secrets)|.{0,80}(service[-_]?account|client_secret|firebase-adminsdk).{0,120}\.json`,
    String.raw`terraform\.tfvars|(key|keystore)\.properties`,
  ].join("|")})$`,
  "s",
);
const CREDENTIAL_PLACE =
  /(^|\/)(\.(ssh|gnupg|azure|secrets)(\/|$)|\.aws(\/(config|credentials|sso)|$)|\.config\/(gcloud|gh)(\/|$)|\.kube(\/config)?$|\.docker\/config\.json$|\.(codex|composer)\/auth\.json$|\.gemini\/oauth_creds\.json$|etc\/shadow$)/;
const TEMPLATE_NAME =
  /[._-](example|sample|template|tmpl|tpl|dist|defaults?|schema)s?([._-]|$)|^(example|sample|template)[._-]|\.(pub|md|[cm]?[jt]s)$/;
const PUBLIC_CERTIFICATE =
  /(^|[._-])(ca|cacerts?|certs?|certificate|chain|fullchain|pub|public|pubkey)\.pem$|public[._-]?key\.|public\.key$/;

/** Whether a file of this name, relative or absolute, exists to hold credentials. Templates of them do not. */
export function isCredentialFile(path: string): boolean {
  const folded = foldPath(path);
  const name = nameOf(folded);
  if (TEMPLATE_NAME.test(name) || PUBLIC_CERTIFICATE.test(name)) return false;
  return CREDENTIAL_NAME.test(name) || CREDENTIAL_PLACE.test(folded);
}

/** Replaces each secret by a marker. Every line stays where it was. */
export async function redactSecrets(text: string): Promise<{ text: string; redactions: number }> {
  const secrets = await findSecrets(text);
  let redacted = "";
  let at = 0;
  for (const { start, end } of secrets) {
    // A secret of many lines may lie in a diff, whose lines keep their signs.
    redacted +=
      text.slice(at, start) + text.slice(start, end).replace(/(\n[-+ ]?)?[^\r\n]+/g, "$1[REDACTED]");
    at = end;
  }
  return { text: redacted + text.slice(at), redactions: secrets.length };
}
