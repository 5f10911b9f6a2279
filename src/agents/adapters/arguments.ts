import type { Resumed } from "./adapter";

/** Enough of a program's options to tell their values from its operands. Any other option takes one value. */
export interface Grammar {
  /** These take none. */
  switches: RegExp;
  /** These take every word up to the next option. */
  lists: RegExp;
}

/** An option with its values as they were spelled, or an operand, which has no name. */
interface Argument {
  name?: string;
  value?: string;
  words: string[];
}

/** The arguments of an agent's command line. */
export class Arguments {
  static parse(words: readonly string[], { switches, lists }: Grammar): Arguments {
    const all: Argument[] = [];
    const rest = words.flatMap((word) => {
      const letters = /^-[a-z]{2,}$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [];
      return letters.length > 0 && letters.slice(0, -1).every((each) => switches.test(each)) ? letters : word;
    });
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const [, name, attached] = OPTION.exec(word) ?? [];
      if (word === "--") all.push(...rest.splice(0).map((operand) => ({ words: [operand] })));
      else if (!name || attached) all.push({ name, value: attached?.replace(/^=/, ""), words: [word] });
      else {
        const most = switches.test(name) ? 0 : lists.test(name) ? rest.length : 1;
        const values = rest.splice(0, Math.min(most, [...rest, "--"].findIndex(isOption)));
        all.push({ name, value: values[0], words: [word, ...values] });
      }
    }
    return new Arguments(all, words);
  }

  private constructor(
    private readonly all: readonly Argument[],
    /** As they were typed. */
    readonly words: readonly string[] = [],
  ) {}

  get operands(): string[] {
    return this.all.flatMap(({ name, words }) => (name ? [] : words));
  }

  has(...names: string[]): boolean {
    return this.all.some(({ name }) => name && names.includes(name));
  }

  /** The first of these that is given. */
  among(...names: string[]): string | undefined {
    return names.find((name) => this.has(name));
  }

  value(...names: string[]): string | undefined {
    return this.all.findLast(({ name }) => name && names.includes(name))?.value;
  }

  /** The words of every option whose name does not match. */
  optionsBut(dropped: RegExp): string[] {
    return this.all.flatMap(({ name, words }) => (name && !dropped.test(name) ? words : []));
  }

  /** What stands before the first operand, and the rest. */
  aroundVerb(): [Arguments, Arguments] {
    const verb = this.all.findIndex(({ name }) => !name);
    return [new Arguments(this.all.slice(0, verb)), new Arguments(this.all.slice(verb))];
  }

  none(): Arguments {
    return new Arguments([]);
  }
}

/** A name, and a value that is attached to it. A prompt that starts with a list's dash is no option. */
const OPTION = /^(--[\w-]+(?==|$)|-[a-z])(.+)?$/is;

function isOption(word: string): boolean {
  return word === "--" || OPTION.test(word);
}

/** With no id, the agent lets the user pick from a list. */
export function byId(id: string | undefined): Resumed {
  return id ? { id } : "picked";
}
