import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { askJev, endpointOf } from "../../src/evidence/jev/client";
import type { JevQuery } from "../../src/evidence/jev/protocol";
import { AnteroomError } from "../../src/model/errors";
import { type Reply, type ReplyBody, startJevServer } from "../support/jev-server";
import { settingsWith, useJevServer } from "./fixtures";

const jev = useJevServer();
const settings = settingsWith();
const query: JevQuery = {
  state: { command: "ls" },
  questions: {
    risky: { type: "noul", instructions: "Is it risky?" },
    action: {
      type: "choice",
      instructions: "What now?",
      criteria: { run: null, ask: "Ask first", stop: null },
    },
    harm: { type: "score", instructions: "How harmful?", criteria: ["none", "some", "much"] },
  },
};

async function failure(call: Promise<unknown>) {
  const error = await call.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(AnteroomError);
  return error.message;
}

afterEach(() => vi.unstubAllEnvs());

describe("askJev", () => {
  it("takes a choice that rounding shows just below another", async () => {
    const nearTie = (run: number) => {
      const action = { choice: "run", confidence: 0.24, probabilities: { run, ask: 0.5, stop: 0.01 } };
      jev.reply({ tamper: (body) => Object.assign(body.answers.action, action) });
      return askJev(jev.access, settings, query);
    };
    expect((await nearTie(0.49)).answers.action).toMatchObject({ choice: "run" });
    expect(await failure(nearTie(0.48))).toMatch(/not its likeliest/);
  });

  it("goes through the proxy that the environment names, unless the endpoint is on this machine", async () => {
    const tunnels = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      tunnels.push([url, headers["proxy-authorization"]]);
      if (url.endsWith(":443")) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(Number(new URL(jev.url).port), "127.0.0.1"), socket, () => {});
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    for (const name of ["http_proxy", "https_proxy"])
      vi.stubEnv(name, `me:pw@127.0.0.1:${proxy.address().port}`);
    vi.stubEnv("no_proxy", "other.invalid");
    const ask = (baseUrl: string) => askJev({ ...jev.access, baseUrl }, settings, query);

    await ask(jev.url);
    await ask("http://jev.invalid");
    expect(tunnels).toEqual([["jev.invalid:80", `Basic ${btoa("me:pw")}`]]);
    expect(jev.requests).toHaveLength(2);
    expect(await failure(ask("https://jev.invalid"))).toMatch(/could not be reached.*Proxy response \(403\)/);
  });

  it("answers every type of question, with the model, tokens and cost", async () => {
    jev.reply({
      answers: { risky: 0.65, action: ["ask", 0.61], harm: 2 },
      tamper: (body) => Object.assign(body, { usage: { input_tokens: 2_000_000, output_tokens: 58 } }),
    });
    const reply = await askJev(jev.access, settings, query);
    expect(reply).toMatchObject({
      answers: { risky: { noul: 0.65 }, action: { choice: "ask", confidence: 0.61 }, harm: { score: 2 } },
      model: "jev-1.14.0",
      inputTokens: 2_000_000,
      outputTokens: 58,
    });
    expect(reply.costUsd).toBeCloseTo(0.084, 10);
    expect(jev.requests.map(({ body }) => body)).toEqual([{ model: "jev-1.14.0", ...query }]);
  });

  it("accepts probabilities that add up to 0.99, and a reply without usage", async () => {
    const action = {
      type: "choice",
      choice: "ask",
      confidence: 0.61,
      probabilities: { ask: 0.74, stop: 0.13, run: 0.12 },
    };
    jev.reply({
      tamper: (body) => Object.assign(body, { answers: { ...body.answers, action }, usage: undefined }),
    });
    expect(await askJev(jev.access, settings, query)).toMatchObject({ answers: { action }, costUsd: 0 });
  });

  it("sends nothing while Jev is off", async () => {
    expect(await failure(askJev(jev.access, settingsWith({ "jev.mode": "off" }), query))).toMatch(
      /Jev is off/,
    );
    expect(jev.requests).toEqual([]);
  });

  it("takes nothing from the environment", async () => {
    vi.stubEnv("TYPESAFE_LOG_LEVEL", "not a level");
    vi.stubEnv("TYPESAFE_DEFAULT_MODEL", "another");
    vi.stubEnv("TYPESAFE_API_KEY", jev.apiKey);
    expect((await askJev(jev.access, settings, query)).model).toBe("jev-1.14.0");
    expect(await failure(askJev({ ...jev.access, apiKey: "" }, settings, query))).toMatch(
      /key for Jev is empty/,
    );
  });

  it("sends text that looks like one of the SDK's image references", async () => {
    await askJev(jev.access, settings, { ...query, state: `<image:${"a".repeat(32)}>` });
    expect(jev.requests[0]?.body.state).toBe(`\\x3cimage:${"a".repeat(32)}>`);
  });

  it.each([
    [{}, /at least one question/],
    [
      { a: { type: "choice", instructions: "?", criteria: { only: null } } },
      /questions\.a\.criteria.*2 labels/,
    ],
    [{ a: { type: "score", instructions: "?", criteria: Array(11).fill("x") } }, /at most 10 levels/],
  ])("refuses bad questions before sending: %j", async (questions, message) => {
    expect(await failure(askJev(jev.access, settings, { state: "x", questions } as JevQuery))).toMatch(
      message,
    );
    expect([...jev.requests, ...jev.refusals]).toEqual([]);
  });

  it("recovers from a passing failure", async () => {
    jev.replyOnce({ status: 529 }, { status: 429 });
    await askJev(jev.access, settings, query);
    expect(jev.requests).toHaveLength(3);
  });
});

describe("the key and the address", () => {
  it("trims a pasted key, and never quotes one", async () => {
    await askJev({ ...jev.access, apiKey: ` ${jev.apiKey}\r\n` }, settings, query);
    expect(await failure(askJev({ ...jev.access, apiKey: "hunter\n2" }, settings, query))).not.toContain(
      "hunter",
    );
    jev.reply({ status: 401, body: { detail: `${jev.apiKey} has expired` } });
    expect(await failure(askJev(jev.access, settings, query))).toBe(
      "Jev did not accept the API key (HTTP 401: [key] has expired)",
    );
  });

  it.each(["/", "/v1", "/v1/", "/v1/systemone"])("takes an address that ends in %s", async (ending) => {
    await askJev({ ...jev.access, baseUrl: jev.url + ending }, settings, query);
    expect(jev.requests).toHaveLength(1);
  });

  it("prefers the setting, then the given address, then TypeSafe's", () => {
    const given = { baseUrl: "https://given.example/api/v1" };
    expect(endpointOf(given, settingsWith({ "jev.baseUrl": "https://set.example" }))).toBe(
      "https://set.example",
    );
    expect(endpointOf(given, settings)).toBe("https://given.example/api");
    expect(endpointOf({ baseUrl: " " }, settings)).toBe("https://api.typesafe.ai");
  });

  it.each(["given.example", "localhost:80", "https://me:pw@given.example"])(
    "refuses the address %s",
    (baseUrl) => {
      expect(() => endpointOf({ baseUrl }, settings)).toThrow(/^Jev's address must/);
    },
  );

  it("does not follow a redirect", async () => {
    jev.replyOnce({ status: 307, headers: { location: `${jev.url}/v1/systemone` } });
    expect(await failure(askJev(jev.access, settings, query))).toMatch(/redirects.*307/);
    expect(jev.requests).toHaveLength(1);
  });
});

describe("failures name their cause", () => {
  const spoil = (name: string, fields: object): Reply => ({
    tamper: (body: ReplyBody) => Object.assign(body.answers[name] ?? {}, fields),
  });

  it.each<[Reply, RegExp]>([
    [{ status: 402 }, /out of credit/],
    [{ status: 403 }, /not allowed/],
    [{ status: 403, body: "<html>Blocked</html>" }, /firewall/],
    [{ status: 404 }, /not found/],
    [{ status: 422, body: { detail: [{ loc: ["body", "state"], msg: "bad" }] } }, /HTTP 422: state: bad/],
    [{ status: 429 }, /rate limit/],
    [{ status: 500, body: "\u001b[2Jboom" }, /server failed \(HTTP 500: \\x1b\[2Jboom\)/],
    [{ status: 502, body: "<html>Bad gateway</html>" }, /server failed \(HTTP 502\)$/],
    [{ status: 529 }, /overloaded/],
    [{ body: "" }, /was empty/],
    [{ body: "<html>Sign in</html>" }, /not JSON/],
    [{ body: '{"model":"jev-1.14.0","answ' }, /not JSON/],
    [{ body: [] }, /malformed/],
    [{ answers: { risky: 7 } }, /malformed \(answers\.risky\.noul/],
    [{ tamper: (body) => delete body.answers.risky }, /no noul answer to "risky"/],
    [spoil("action", { type: "noul", noul: 0 }), /no choice answer to "action"/],
    [spoil("action", { choice: "dance" }), /not offered/],
    [spoil("action", { choice: "stop" }), /not its likeliest/],
    [spoil("action", { probabilities: { run: 0, ask: 0, stop: 0 } }), /add up to 0\.00/],
    [spoil("action", { probabilities: { run: 0.96, ask: 0.9, stop: 0 } }), /add up to 1\.86/],
    [spoil("action", { probabilities: { run: 0.96, dance: 0.04 } }), /not offered/],
    [spoil("action", { probabilities: { run: 0.4, ask: 0.3, stop: 0.3 } }), /confidence is higher/],
    [spoil("harm", { score: 3 }), /off the scale/],
  ])("%j", async (reply, message) => {
    jev.reply(reply);
    expect(await failure(askJev(jev.access, settings, query))).toMatch(message);
  });

  it("a wrong key, an unknown model and too long a state", async () => {
    expect(await failure(askJev({ ...jev.access, apiKey: "wrong" }, settings, query))).toMatch(
      /accept the API key/,
    );
    expect(await failure(askJev(jev.access, settingsWith({ "jev.model": "x" }), query))).toMatch(
      /422: model/,
    );
    expect(await failure(askJev(jev.access, settings, { ...query, state: "x ".repeat(99_000) }))).toMatch(
      /too long/,
    );
    expect(jev.refusals).toEqual([401, 422, 400]);
  });

  it("a server that is down", async () => {
    const down = await startJevServer();
    await down.close();
    expect(await failure(askJev(down.access, settings, query))).toMatch(
      /could not be reached at .*ECONNREFUSED/,
    );
  });

  it("the deadline, even if memory is collected during the wait", async () => {
    setFlagsFromString("--expose-gc");
    jev.reply(() => {
      runInNewContext("gc")();
      return { hang: true };
    });
    expect(await failure(askJev(jev.access, settingsWith({ "jev.deadlineSeconds": 0.5 }), query))).toBe(
      "Jev did not answer within 0.5 seconds",
    );
  });

  it("a rate limit that outlasts the deadline", async () => {
    jev.reply({ status: 429, headers: { "retry-after": "50" } });
    const short = settingsWith({ "jev.deadlineSeconds": 3 });
    expect(await failure(askJev(jev.access, short, query))).toMatch(/within 3 seconds.*rate limit/);
  });

  it("the caller's cancelling", async () => {
    const controller = new AbortController();
    jev.reply(() => {
      controller.abort();
      return { hang: true };
    });
    expect(await failure(askJev(jev.access, settings, query, controller.signal))).toMatch(/cancelled/);
  });
});

it.each([
  ["jev-1.14.0", "jev-1.14.1", false],
  ["jev-1.14.0", "jev-1.14.0-mini", false],
  ["jev-1.14.0", "jev-latest", false],
  ["jev-1.14.0", "typesafe/Jev-1.14-20261001", true],
  ["jev-latest", "jev-1.15.0", true],
  ["jev-latest", "gpt-5.5", false],
])("asked for %s, it takes an answer from %s: %s", async (asked, model, isTaken) => {
  jev.reply({ tamper: (body) => Object.assign(body, { model }) });
  const call = askJev(jev.access, settingsWith({ "jev.model": asked }), query);
  if (isTaken) expect(await call).toMatchObject({ model });
  else expect(await failure(call)).toContain(`came from ${model}`);
});
