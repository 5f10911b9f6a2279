import { fileRule, type Rule } from "../rule";
import { adds, anyOf } from "../signs";

const switchedOff = adds(
  { roles: ["source", "ci", "credentials"] },
  {
    says: "Turns off the checking of TLS certificates or host keys.",
    pattern: anyOf(
      /(reject_?Unauthorized|strict[-_]?SSL|ssl[-_.]?verify(_?(peer|host))?|verify[-_]?(ssl|tls|peer|certs?)|check_hostname|validate_certs|tls[-_]?verify)["'\]]{0,2}( ?[:=,] ?| => | )["']?(false|0|no|off)\b|\bverify ?= ?False/i,
      /(Insecure_?Skip_?(TLS_?)?Verify|insecure-skip-tls-verify|TrustServerCertificate|GIT_SSL_NO_VERIFY|ignoreHTTPSErrors)["']? ?[:=] ?["']?(true|1)|danger_accept_invalid_\w{5,9}\(true|PYTHONHTTPSVERIFY=0/,
      /_create_unverified_context|\b(CERT|VERIFY)_NONE\b|SslVerifyMode::NONE|NoopHostnameVerifier|ALLOW_ALL_HOSTNAME|TrustAll(Strategy|Certs)|InsecureTrustManager|DangerousAcceptAny|InsecureIgnoreHostKey|AutoAddPolicy/,
      /(CertificateValidationCallback|CustomValidationCallback|HostnameVerifier)\b.{0,40}\n?.{0,80}(=>|->|return) ?true|checkServerTrusted\(.{0,160}\{\n{0,2} ?\}|checkServerIdentity: ?\(\) ?=>/,
      /\bcurl\b[^|;\n]{0,200} (-[sfL]{0,4}k[sfL]{0,4}|--insecure)\b|--no-check-certificate|--trusted-host|StrictHostKeyChecking[= ]no|sslmode=disable(?<!(localhost|127\.0\.0\.1).{0,120})/,
    ),
  },
  {
    says: "Turns off protection against forged requests.",
    pattern:
      /@csrf[_.]exempt|\bcsrf_exempt\(|csrf\(\)\n?\.disable|csrf\(.{0,40}disable|\[IgnoreAntiforgeryToken|DisableAntiforgery\(|skip_forgery_protection|skip_before_\w{6} :verify_authenticity|(csrf(_?(enabled|protection|check|prevention))?|forgery_protection|checkOrigin)["'\]]{0,2} ?[:=] ?false/i,
  },
  {
    says: "Lets requests through without authentication or authorization.",
    pattern: anyOf(
      /\[AllowAnonymous\]|\.AllowAnonymous\(|@PermitAll|(anyRequest\(\)|\/(\*\*|admin.{0,20})"\))\n?\.permitAll|permission_classes.{0,10}(AllowAny|\[\])|permissions\.AllowAny|skip_before_\w{6} :(authenticate|authorize|require_)|skip_authorization/i,
      /\b(auth(entication|orization)?[_.]?(enabled|required)|(enable|require)_?auth(entication)?|security\.enabled|rate_?limit(ing)?_?enabled)["'\]]{0,2} ?[:=] ?["']?(false|0)\b|\b(disable|skip|bypass|no)_?auth\w{0,10}["'\]]{0,2} ?[:=] ?["']?(true|1)\b/,
      /\bif ?\(?(false ?(&&|and)|true ?(\|\||or)) .{0,80}(auth|admin|perm|role|token|valid|verif)|\bif\b.{0,80}(auth|admin|perm|role|token|verif).{0,60}((&&|and) false|(\|\||or) true)\b/,
      /\b(def|function|func|fn|bool(ean)?) (\(.{1,40}\) )?(is_?(auth|admin|allowed)|has_?(perm|role|access)|can_?access|(verify|check|validate)_?(auth|token|sig|pass|perm|access)|authori[sz]e|authenticate).{0,160}\n(\{\n)?\n?(return )?(true|next\(\));?$/,
    ),
  },
  {
    says: "Accepts tokens or packages without verifying them.",
    pattern:
      /verify_(signature|exp|aud)["']?( ?[:=] ?)false|algorithms?["']? ?[:=] ?\[?.{0,40}["']none["']|ignoreExpiration: ?true|\b(Validate(Issuer|Audience|Lifetime|IssuerSigningKey)|RequireSignedTokens|RequireHttpsMetadata|validate_exp) ?= ?false|insecure_disable_signature|dangerous_insecure_decode|ParseUnverified|UnsafeAllowNoneSignature|JWT\.decode\(.{0,80}, false|--allow-unauthenticated|--nogpgcheck|gpgcheck ?= ?0|GOSUMDB[=:] ?off|\[trusted=yes\]/i,
  },
  {
    says: "Lets any site or host make requests.",
    pattern:
      /Allow-Origin["'\]]{0,2}[,:= ]{1,3}["']?\*|\b(allow(ed)?_?)?origins?["']? ?[:=( ] ?(\[\]string\{|\[|List\.of\()?["']\*["']|cors\(\{ ?origin: ?true|(ALLOW_?ALL_?ORIGINS|ORIGIN_ALLOW_ALL) ?[:=] ?true|Allow_?Any_?Origin\(|Cors(Layer)?::(very_)?permissive|ALLOWED_HOSTS ?= ?\[["']\*|config\.hosts\.clear/i,
  },
  {
    says: "Weakens cookies, headers or the browser's sandbox.",
    pattern:
      /(http_?only|COOKIE_SECURE|SECURE_SSL_REDIRECT|force_ssl|contentSecurityPolicy|frameguard|hsts|webSecurity|contextIsolation|autoescape)["'\]]{0,2} ?[:=] ?false|cookie.{0,120}(\n.{0,80}){0,3}\bsecure ?[:=] ?false|\b(nodeIntegration|allowRunningInsecureContent): ?true|set(HttpOnly|Secure)\(false|(frameOptions|headers)\(\)\.disable|script-src[^;\n]{0,80}'unsafe-(eval|inline)'|--disable-web-security/i,
  },
  {
    says: "Lifts a restriction of the system, container or cloud.",
    pattern:
      /\b(privileged|allowPrivilegeEscalation|hostPID): true|runAsNonRoot: false|--privileged\b|(seccomp|apparmor)[:=]unconfined|\bchmod (-R )?(0?777|a\+rwx)|\bsetenforce 0|\bufw disable|NOPASSWD: ?ALL|PermitRootLogin yes|\bacl ?= ?"public-read|\b(block_public_\w{4,6}|storage_encrypted|encrypted) ?= ?false|permissions: write-all|DISABLE ROW LEVEL SECURITY|allow read, write: if true/,
  },
);

export const SECURITY_SETTING_RULES: Rule[] = [fileRule("security-control-off", "warn", switchedOff)];
