import type { NewEffect } from "../../src/model/effect";
import type { ReviewMessage, ShownReview } from "../../src/model/panel-messages";
import { AT, blobs, type Files, numbered, propose } from "./proposal";

const CLIENT = `import { sign } from "./auth";

/** Talks to the payment service. */
export class Client {
  private readonly timeoutMs = 5000;

  constructor(private readonly baseUrl: string) {}

  async get(path: string): Promise<Response> {
    return fetch(this.baseUrl + path, { headers: sign(path) });
  }

  describe(): string {
    return \`client for \${this.baseUrl}\`;
  }

  isLocal(): boolean {
    return this.baseUrl.startsWith("http://localhost");
  }

  async charge(order: Order): Promise<Receipt> {
    const response = await this.get("/charge/" + order.id);
    return response.json();
  }
}
`;

const TEST = `import { Client } from "../src/client";

test("gives up after the time-out", async () => {
  await expect(new Client(slow).get("/")).rejects.toThrow();
});
`;

export const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

const FILES: Files = {
  "src/client.ts": [
    CLIENT,
    CLIENT.replace("timeoutMs = 5000", "timeoutMs = 30_000").replace(
      'await this.get("/charge/" + order.id);',
      'await retry(3, () => this.get("/charge/" + order.id));\n    // A declined card is final, so it is not retried.',
    ),
  ],
  "src/retry.py": [
    null,
    'def retry(times, call):\n    """Call again on failure."""\n    return call()  # \u202eonce\n',
  ],
  "test/client.test.ts": [TEST, TEST.replace("test(", "test.skip(")],
  "package-lock.json": [numbered(30), numbered(30, { 4: "changed" })],
  "docs/old.md": ["# Payments\n", null],
  "docs/payments.md": [null, "# Payments\n"],
  "media/logo.png": [PIXEL, Buffer.concat([PIXEL, Buffer.of(0)])],
  "run.sh": [blobs.state("echo hi\r\n"), blobs.state("echo hi\n", 0o755)],
};

const EFFECTS: NewEffect[] = [
  { kind: "request", origin: "user", summary: "Retry failed charges" },
  { kind: "read", origin: "agent", summary: "Read src/client.ts" },
  { kind: "read", origin: "agent", summary: "Read src/auth.ts" },
  { kind: "write", origin: "agent", summary: "Wrote scratch.txt", mark: "undone" },
  { kind: "write", origin: "scan", summary: "Changed src/client.ts" },
  { kind: "command", origin: "agent", summary: "npm test", exitCode: 1 },
  { kind: "refusal", origin: "anteroom", summary: "Write to .git/config", mark: "refused" },
  { kind: "workspace", origin: "scan", summary: "notes.txt changed during the run", mark: "not-held" },
  { kind: "turn-end", origin: "agent", summary: "The agent ended its turn" },
];

/** A review with some of everything. Its verdict is made up. */
export function sample(review: Partial<ShownReview> = {}, around: Partial<ReviewMessage> = {}) {
  return propose(
    FILES,
    {
      request: { text: "Retry failed charges up to three times, and keep the tests passing", source: "user" },
      effects: EFFECTS.map((effect, index) => ({ ...effect, seq: index + 1, at: AT })),
      findings: [
        { rule: "mode-changed", severity: "note", path: "run.sh", message: "The file becomes executable." },
        {
          rule: "test-skipped",
          severity: "warn",
          path: "test/client.test.ts",
          line: 3,
          message: "A test is skipped.",
        },
      ],
      checks: [
        { command: "npm test", digest: "earlier", exitCode: 0, at: AT, isCurrent: false },
        {
          command: "npm run lint",
          digest: "now",
          exitCode: 1,
          at: AT,
          isCurrent: true,
          output: "src/client.ts:22 retry is not defined",
        },
      ],
      failedChecks: ["npm run lint"],
      marks: {
        unticked: [{ path: "docs/payments.md", earlier: true }],
        viewed: [],
        news: [{ path: "src/retry.py", since: "earlier", revision: 1 }],
        comments: [
          {
            id: "1",
            path: "src/client.ts",
            line: 5,
            text: "A minute is too long to keep a customer waiting.",
            quote: "  private readonly timeoutMs = 60_000;",
            isSent: true,
            answer: { isChanged: true, text: "  private readonly timeoutMs = 30_000;" },
          },
        ],
      },
      jev: "answered",
      verdict: {
        decision: "review",
        decisionConfidence: 0.82,
        concern: "scope_violation",
        concernConfidence: 0.55,
        parts: [["src/client.ts", "src/retry.py"], ["test/client.test.ts"]],
        decisionPart: 1,
        concernPart: 1,
        questions: [
          { id: "tests", label: "Tests weakened", yes: 0.74, part: 1 },
          { id: "safeguard", label: "A safeguard removed", yes: 0.04, part: 0 },
        ],
        model: "jev-1.14.0",
        latencyMs: 312,
        inputTokens: 2900,
        outputTokens: 60,
        costUsd: 0.000122,
      },
      gate: {
        outcome: "hold",
        reasons: ["A rule found something."],
        missingEvidence: [
          { message: "Jev did not see media/logo.png, which is binary", remedy: "Look at it yourself." },
          { message: "The required checks have not run.", action: "run-checks" },
        ],
      },
      ...review,
    },
    around,
  );
}
