import * as z from "zod";

// zod compiles its parsers with `new Function`, which the page's policy forbids. This must run before any
// schema is built, so the entry imports it first.
z.config({ jitless: true });
