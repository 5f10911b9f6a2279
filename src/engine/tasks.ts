import { randomInt } from "node:crypto";
import { join } from "node:path";
import { disk } from "../disk/disk";
import { exists, readIfPresent, replaceFile } from "../disk/files";
import { AnteroomError } from "../model/errors";
import type { EventOf } from "../model/events";
import { ID_LENGTH, idSchema } from "../model/id";
import { isHeld } from "../model/states";
import { listSome } from "../model/text";
import type { TaskRequest, Transaction } from "../model/transaction";
import { listTransactions } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import { asking, Task } from "./task";
import type { Locked, Workspace } from "./workspace";

/** Without the letters and digits that are mistaken for each other. */
const ID_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789";
const SHORTEST_DIGEST = 8;

/** A transaction as someone saw it. With a digest, acting on any other content is refused. */
export interface Seen {
  id: string;
  digest?: string;
}

export type Joining = Omit<EventOf<"joined">, "type">;

export interface Damage {
  id: string;
  task: string;
  problem: string;
}

/** A workspace's tasks. Each log is read once, and after that only what has been appended to it. */
export class Tasks {
  private readonly known = new Map<string, Task>();

  constructor(private readonly workspace: Workspace) {}

  start(_locked: Locked, joining: Joining, request: TaskRequest | null): Task {
    const task = new Task(this.workspace, this.newId("t"));
    disk.ensureFolder(task.log.folder);
    this.known.set(task.id, task);
    task.note({ type: "joined", ...joining }, ...(request ? [asking(request, false)] : []));
    return task;
  }

  newId(start = ""): string {
    const { store } = this.workspace;
    let id = start;
    while (id.length < ID_LENGTH) id += ID_ALPHABET[randomInt(ID_ALPHABET.length)];
    return exists(store.transactionFolder(id)) || exists(join(store.tasksFolder, id))
      ? this.newId(start)
      : id;
  }

  /** Undefined once it has been pruned. */
  find(id: string): Task | undefined {
    const known = this.known.get(id);
    if (known?.catchUp() && known.events.length > 0) return known;
    this.known.delete(id);
    const task = idSchema.safeParse(id).success ? new Task(this.workspace, id) : undefined;
    if (!task || !exists(task.log.folder)) return undefined;
    task.catchUp();
    this.known.set(id, task);
    return task;
  }

  all(): Task[] {
    const ids = new Set([...disk.list(this.workspace.store.tasksFolder), ...this.known.keys()]);
    return [...ids].flatMap((id) => this.find(id) ?? []);
  }

  transactions(): StoredTransaction[] {
    return this.all().flatMap(({ transactions }) => [...transactions.values()]);
  }

  /** Notes which task has a transaction, so that finding it reads one log. Without the note, all are read. */
  index({ folder, task }: StoredTransaction): void {
    disk.ensureFolder(folder);
    replaceFile(join(folder, "task"), task.id);
  }

  findTransaction(id: string): StoredTransaction | undefined {
    const among = (tasks: Iterable<Task>): Task | undefined =>
      [...tasks].find(({ transactions }) => transactions.has(id));
    const taskId = among(this.known.values())?.id ?? this.indexedTaskOf(id) ?? among(this.all())?.id;
    return taskId === undefined ? undefined : this.find(taskId)?.transactions.get(id);
  }

  transaction(id: string): StoredTransaction {
    const stored = this.findTransaction(id);
    if (stored) return stored;
    const damage = this.damageTo(id);
    throw damage ? new AnteroomError("damaged", damage.problem) : unknown(id);
  }

  asSeen({ id, digest }: Seen): StoredTransaction {
    const stored = this.transaction(id);
    if (digest === undefined) return stored;
    if (!stored.latest.digest.startsWith(digest))
      throw new AnteroomError(
        "conflict",
        `${id} has changed since you reviewed it, so nothing was done. Review it again.`,
      );
    if (digest.length < SHORTEST_DIGEST)
      throw new AnteroomError("invalid", `Give at least ${SHORTEST_DIGEST} characters of the digest.`);
    return stored;
  }

  /** The id of the one transaction that starts like this, of the `last`, or with nothing typed, of the one that is held. */
  resolve(typed?: string): string {
    if (typed === undefined) return onlyHeld(listTransactions(this.workspace).transactions);
    const prefix = typed.toLowerCase();
    const newest = prefix === "last" ? listTransactions(this.workspace).transactions[0] : undefined;
    if (newest) return newest.id;
    if (this.indexedTaskOf(prefix)) return prefix;
    const ids = this.transactions().map(({ id }) => id);
    const [id, ...others] = ids.filter((id) => prefix !== "" && id.startsWith(prefix));
    if (!id) throw unknown(typed);
    if (others.length === 0) return id;
    throw new AnteroomError(
      "invalid",
      `"${typed}" could be ${listSome([id, ...others], 5)}. Type more of it.`,
    );
  }

  /** Why a transaction that a task once had is no longer in its log. */
  damageTo(id: string): Damage | undefined {
    const task = this.find(this.indexedTaskOf(id) ?? "");
    if (!task || task.transactions.has(id)) return undefined;
    const { path, folder } = task.log;
    const problem = `${path} is damaged or missing, and ${id} cannot be read from it. Mend it, or delete ${folder} to give up that task.`;
    return { id, task: task.id, problem };
  }

  private indexedTaskOf(id: string): string | undefined {
    if (!idSchema.safeParse(id).success) return undefined;
    const noted = readIfPresent(join(this.workspace.store.transactionFolder(id), "task"));
    return idSchema.safeParse(noted?.toString()).data;
  }
}

function onlyHeld(transactions: readonly Transaction[]): string {
  const [id, ...others] = transactions.flatMap(({ id, state }) => (isHeld(state) ? id : []));
  if (id && others.length === 0) return id;
  const what = id ? `Several transactions wait: ${listSome([id, ...others], 5)}` : "Nothing waits for review";
  throw new AnteroomError("invalid", `${what}. Give an id, or "last" for the newest.`);
}

function unknown(id: string): AnteroomError {
  return new AnteroomError("invalid", `This workspace has no transaction "${id}".`);
}
