import { APIConnectionError, APIError, TypeSafeClient } from "@typesafe-ai/sdk";
import { AnteroomError, messageOf, rootCause } from "../../model/errors";
import type { Settings } from "../../model/settings";
import { count, printable, shorten } from "../../model/text";
import { type JevQuery, type JevRequest, requestBody } from "./protocol";
import { type Fetch, fetchThroughProxy } from "./proxy";
import { type JevReply, readReply } from "./reply";

const TYPESAFE_URL = "https://api.typesafe.ai";

export interface JevKey {
  apiKey: string;
  /** The setting `jev.baseUrl` wins over this. */
  baseUrl?: string;
  /** Once the user has taken the key back, calls under way stop and no other is made with it. */
  withdrawn?: AbortSignal;
  /** For a front end that has its own way onto the network. */
  fetch?: Fetch;
}

/** Another process has the key, and makes the calls. */
export interface JevRelay {
  baseUrl?: string;
  /** Resolves to the body of Jev's reply. */
  relay(request: JevRequest, stop: AbortSignal): Promise<unknown>;
}

export type JevAccess = JevKey | JevRelay;

export function isRelay(access: JevAccess | undefined): access is JevRelay {
  return access !== undefined && "relay" in access;
}

/**
 * One call, with its retries, inside `jev.deadlineSeconds`. It sends the query as it is: redact first.
 * Every failure is an `AnteroomError` that names the cause and never quotes the key.
 */
export async function askJev(
  access: JevAccess,
  settings: Settings,
  query: JevQuery,
  signal?: AbortSignal,
): Promise<JevReply> {
  if (settings["jev.mode"] === "off") throw new AnteroomError("denied", "Jev is off, so nothing was sent");
  const request = requestBody(settings, query);
  const stop = deadlineOf(settings, signal, isRelay(access) ? undefined : access.withdrawn);
  const started = performance.now();
  const body = !isRelay(access)
    ? await post(access, settings, request, stop)
    : await access.relay(request, stop).catch((error: unknown) => {
        throw stop.aborted ? new AnteroomError("failed", whyStopped(stop, settings, undefined)) : error;
      });
  return readReply(body, request, Math.round(performance.now() - started));
}

function post(key: JevKey, settings: Settings, request: JevRequest, stop: AbortSignal): Promise<unknown> {
  const apiKey = usableKey(key);
  const baseURL = endpointOf(key, settings);

  // A deadline that passes between retries would otherwise hide why they were needed.
  let lastStatus: number | undefined;
  // Each option is given, because the SDK reads a missing one from the environment.
  const client = new TypeSafeClient({
    apiKey,
    baseURL,
    defaultModel: request.model,
    logLevel: "off",
    // Other endpoints need not understand zstd.
    compression: false,
    // Out of the way, so that the deadline is the only clock.
    timeout: 2 * millisecondsOf(settings),
    fetch: async (url, init): Promise<Response> => {
      // A redirect would carry the code to a host that the user did not choose.
      const response = await (key.fetch ?? fetchThroughProxy)(url, { ...init, redirect: "manual" });
      lastStatus = response.ok ? undefined : response.status;
      return response;
    },
  });

  return client.systemOne(request, { signal: stop }).catch((error: unknown) => {
    const cause = stop.aborted ? whyStopped(stop, settings, lastStatus) : whyFailed(error, baseURL);
    throw new AnteroomError("failed", shorten(printable(cause.replaceAll(apiKey, "[key]")), 400));
  });
}

/** The root of the API. Guides often print it with a path that the SDK would add a second time. */
export function endpointOf(access: Pick<JevAccess, "baseUrl">, settings: Settings): string {
  const address = settings["jev.baseUrl"] ?? (access.baseUrl?.trim() || TYPESAFE_URL);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new AnteroomError("invalid", "Jev's address must be a URL that starts with https:// or http://");
  }
  if (url.username || url.password || url.search) {
    throw new AnteroomError("invalid", "Jev's address must have no user name, password or query in it");
  }
  return url.origin + url.pathname.replace(/(\/v1(\/systemone)?)?\/*$/, "");
}

/**
 * Aborts at the deadline, or with `sooner`. It is not `AbortSignal.timeout`: inside `AbortSignal.any`, Node 20
 * can collect that before it fires.
 */
export function deadlineOf(settings: Settings, ...sooner: (AbortSignal | undefined)[]): AbortSignal {
  const controller = new AbortController();
  const late = new DOMException("The deadline passed", "TimeoutError");
  setTimeout(() => controller.abort(late), millisecondsOf(settings)).unref();
  return AbortSignal.any([controller.signal, ...sooner.filter((signal) => signal !== undefined)]);
}

function millisecondsOf(settings: Settings): number {
  return Math.ceil(settings["jev.deadlineSeconds"] * 1000);
}

function usableKey(access: JevKey): string {
  const key = access.apiKey.trim();
  if (key === "") throw new AnteroomError("invalid", "The API key for Jev is empty");
  if (/^[!-~]+$/.test(key)) return key;
  throw new AnteroomError("invalid", "The API key for Jev has a space or an unusual character in it");
}

function whyStopped({ reason }: AbortSignal, settings: Settings, lastStatus: number | undefined): string {
  if (!(reason instanceof DOMException && reason.name === "TimeoutError"))
    return "The call to Jev was cancelled";
  const late = `Jev did not answer within ${count(settings["jev.deadlineSeconds"], "second")}`;
  return lastStatus === undefined ? late : `${late}. ${meaningOf(lastStatus)} (HTTP ${lastStatus})`;
}

function whyFailed(error: unknown, endpoint: string): string {
  if (error instanceof APIConnectionError)
    return `Jev could not be reached at ${endpoint}: ${rootCause(error)}`;
  if (!(error instanceof APIError)) return `Jev could not be asked: ${messageOf(error)}`;

  const { status, body, message } = error;
  if (message.includes("max_tokens_exceeded")) return `The request was too long for Jev (HTTP ${status})`;
  const isPage = typeof body === "string" && body.trimStart().startsWith("<");
  if (isPage && status === 403) {
    return "A firewall in front of Jev blocked the request (HTTP 403). Shell commands in a change can cause this; it does not mean that the key is wrong";
  }
  return `${meaningOf(status)} (HTTP ${isPage || body === undefined ? status : message.replace(" ", ": ")})`;
}

function meaningOf(status: number): string {
  if (status < 400) return "Jev's address redirects elsewhere, and redirects are not followed";
  if (status === 401) return "Jev did not accept the API key";
  if (status === 402) return "The account for Jev is out of credit";
  if (status === 403) return "The API key is not allowed to make this request";
  if (status === 404) return "Jev's address or model was not found";
  if (status === 429) return "Jev's rate limit was reached";
  if (status === 503 || status === 529) return "Jev is overloaded or down";
  return status < 500 ? "Jev refused the request" : "Jev's server failed";
}
