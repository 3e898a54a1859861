// The query language. Whatever does not parse as syntax is text, so parsing never fails.

export type FilterName =
  "site" | "source" | "inurl" | "intitle" | "filetype" | "lang" | "before" | "after" | `meta.${string}`;

/** `start` is where `text` starts in the query. */
export type QueryNode =
  | { kind: "text" | "prefix" | "phrase"; text: string; start: number }
  | { kind: "filter"; name: FilterName; value: string }
  | { kind: "not"; node: QueryNode }
  | { kind: "and" | "or"; nodes: QueryNode[] };

type Lexeme = QueryNode | "(" | ")" | "OR" | "-";

/** Parentheses deeper than this are ignored. */
const MAX_DEPTH = 32;
const QUOTED = /["“„«]([^"“”»]*)["“”»]/y;
const FILTER = /(site|source|inurl|intitle|filetype|lang|before|after|meta\.[^\s:()"]+):(?=[^\s:])/iy;
const BARE = /[^\s"“„«]+|["“„«]/y;
const EXCLUSION = /-(?=[\p{L}\p{N}_("“„«])/uy;
const DATE = /^(\d{4})(?:-(0?[1-9]|1[0-2])(?:-(0?[1-9]|[12]\d|3[01]))?)?$/;

/** The start, in milliseconds, of a year, month or day in UTC, or null if `text` is none of these. */
export function startOfPeriod(text: string): number | null {
  const [, year, month = "1", day = "1"] = DATE.exec(text) ?? [];
  return year === undefined ? null : Date.UTC(Number(year), Number(month) - 1, Number(day));
}

/** The query's parts, all of which are asked for. `options` are the dashed words in it that are text. */
export function parseQuery(query: string, options: ReadonlySet<string> = new Set()): QueryNode[] {
  const lexemes = new QueryLexer(query).run();
  let at = 0;

  const primary = (): QueryNode => {
    const lexeme = lexemes[at++];
    if (lexeme === "-") {
      const node = primary();
      const isOption = node.kind === "text" && options.has(`-${node.text}`);
      return isOption ? { kind: "text", text: `-${node.text}`, start: node.start - 1 } : { kind: "not", node };
    }
    if (lexeme === "(") {
      const nodes = sequence();
      at++;
      return nodes.length === 1 ? nodes[0] : { kind: "and", nodes };
    }
    return typeof lexeme === "object" ? lexeme : { kind: "text", text: lexeme ?? "", start: -1 };
  };
  const hasMore = (index: number): boolean => index < lexemes.length && lexemes[index] !== ")";
  const sequence = (): QueryNode[] => {
    const all: QueryNode[] = [];
    while (hasMore(at)) {
      const nodes = [primary()];
      while (lexemes[at] === "OR" && hasMore(at + 1)) {
        at++;
        nodes.push(primary());
      }
      all.push(nodes.length === 1 ? nodes[0] : { kind: "or", nodes });
    }
    return all;
  };
  return sequence();
}

class QueryLexer {
  readonly #query: string;
  readonly #lexemes: Lexeme[] = [];
  #at = 0;
  #depth = 0;

  constructor(query: string) {
    this.#query = query;
  }

  run(): Lexeme[] {
    while (this.#at < this.#query.length) {
      const character = this.#query[this.#at];
      if (/\s/.test(character)) this.#at++;
      else if (character === "(" && this.#depth < MAX_DEPTH) this.#open();
      else if (character === "-" && this.#startsItem() && this.#take(EXCLUSION)) this.#lexemes.push("-");
      else if (!this.#filter() && !this.#phrase()) this.#bare();
    }
    return this.#lexemes;
  }

  #startsItem(): boolean {
    return this.#at === 0 || /[\s(]/.test(this.#query[this.#at - 1]);
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#query);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  #open(): void {
    this.#at++;
    this.#depth++;
    this.#lexemes.push("(");
  }

  #phrase(): boolean {
    const match = this.#take(QUOTED);
    if (match) this.#lexemes.push({ kind: "phrase", text: match[1], start: match.index + 1 });
    return match !== null;
  }

  #filter(): boolean {
    const start = this.#at;
    const name = this.#take(FILTER)?.[1].toLowerCase() as FilterName | undefined;
    if (name === undefined) return false;
    const quoted = this.#take(QUOTED)?.[1];
    const { text, closers } = quoted === undefined ? this.#word() : { text: quoted, closers: 0 };
    if (text.trim() === "" || ((name === "before" || name === "after") && startOfPeriod(text) === null)) {
      this.#at = start;
      return false;
    }
    this.#lexemes.push({ kind: "filter", name, value: text });
    this.#close(closers);
    return true;
  }

  #bare(): void {
    const start = this.#at;
    const { text, closers } = this.#word();
    if (text === "OR") this.#lexemes.push("OR");
    else if (text.endsWith("*") && /[\p{L}\p{N}\p{M}_]\*$/u.test(text))
      this.#lexemes.push({ kind: "prefix", text: text.slice(0, -1), start });
    else if (text !== "") this.#lexemes.push({ kind: "text", text, start });
    this.#close(closers);
  }

  /** A run up to the next space or quote, less the closing parentheses that are not its own, as those of `count()` are. */
  #word(): { text: string; closers: number } {
    const run = this.#take(BARE)?.[0] ?? "";
    const unmatched = this.#depth === 0 ? 0 : run.split(")").length - run.split("(").length;
    let closers = 0;
    while (closers < Math.min(unmatched, this.#depth) && run[run.length - 1 - closers] === ")") closers++;
    return { text: run.slice(0, run.length - closers), closers };
  }

  #close(count: number): void {
    for (let i = 0; i < count; i++) this.#lexemes.push(")");
    this.#depth -= count;
  }
}
