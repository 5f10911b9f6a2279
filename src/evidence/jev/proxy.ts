export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

const THIS_MACHINE = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Node's own `fetch` ignores `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export async function fetchThroughProxy(url: string, init: RequestInit): Promise<Response> {
  const { protocol, hostname } = new URL(url);
  const name = `${protocol.slice(0, -1)}_proxy`;
  const spelled = process.env[name] || process.env[name.toUpperCase()];
  if (!spelled || THIS_MACHINE.test(hostname)) return fetch(url, init);
  const proxy = spelled.includes("://") ? spelled : `http://${spelled}`;
  // The address is not quoted, as it may have a password in it.
  if (!URL.canParse(proxy)) throw new Error(`${name.toUpperCase()} is not a URL`);
  // A bundle of its own, which most users never load.
  const undici: { fetch: Fetch; EnvHttpProxyAgent: new (options: object) => object } = require("undici");
  const through = { dispatcher: new undici.EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy }) };
  return undici.fetch(url, Object.assign({}, init, through));
}
