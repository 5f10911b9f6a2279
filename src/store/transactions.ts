import { randomInt } from "node:crypto";
import { join } from "node:path";
import { disk } from "../disk/disk";
import { exists } from "../disk/files";
import { AnteroomError, messageOf } from "../model/errors";
import { listSome } from "../model/text";
import { type Transaction, transactionIdSchema } from "../model/transaction";
import { TransactionFiles } from "./transaction-files";

/** Without the letters and digits that are mistaken for each other. */
const ID_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789";
const ID_LENGTH = 6;

export interface Listing {
  /** Newest first. */
  transactions: Transaction[];
  damaged: { id: string; problem: string }[];
}

export class Transactions {
  constructor(readonly folder: string) {}

  files(id: string): TransactionFiles {
    return new TransactionFiles(join(this.folder, transactionIdSchema.parse(id)));
  }

  ids(): string[] {
    return disk.list(this.folder).filter((name) => transactionIdSchema.safeParse(name).success);
  }

  newId(): string {
    const id = Array.from({ length: ID_LENGTH }, () => ID_ALPHABET[randomInt(ID_ALPHABET.length)]).join("");
    return exists(join(this.folder, id)) ? this.newId() : id;
  }

  resolve(prefix: string): string {
    const [id, ...others] = this.ids().filter(
      (id) => prefix !== "" && id.startsWith(prefix.toLowerCase()) && !this.files(id).isDraft(),
    );
    if (!id) throw new AnteroomError("invalid", `This workspace has no transaction "${prefix}".`);
    if (others.length > 0) {
      throw new AnteroomError(
        "invalid",
        `"${prefix}" could be ${listSome([id, ...others], 5)}. Type more of it.`,
      );
    }
    return id;
  }

  list(): Listing {
    const listing: Listing = { transactions: [], damaged: [] };
    for (const id of this.ids()) {
      try {
        const record = this.files(id).findRecord();
        if (record) listing.transactions.push(record);
      } catch (error) {
        listing.damaged.push({ id, problem: messageOf(error) });
      }
    }
    listing.transactions.sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
    return listing;
  }
}
