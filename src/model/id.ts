import * as z from "zod";

export const ID_LENGTH = 6;

/** Tasks and transactions take their ids from one supply, so a command can accept either. */
export const idSchema = z.string().regex(new RegExp(`^[a-z0-9]{${ID_LENGTH}}$`));
