import { entryOf } from "../../base/collections.ts";
import { IntList } from "../../base/int-list.ts";
import type { SqliteConnection } from "./connection.ts";

type Lookup = (id: number) => readonly string[];

/** Remembers which sources hold each page, until a source is crawled, renamed or removed. */
export class PageSourcesCache {
  readonly #connection: SqliteConnection;
  #stamp: string | undefined;
  #lookup: Lookup = () => [];
  /** By page id, an index into `#lists`, or 0 if it has not been looked up. */
  #listOf = new IntList();
  #lists: (readonly string[])[] = [];
  #indexes = new Map<string, number>();

  constructor(connection: SqliteConnection) {
    this.#connection = connection;
  }

  /** The names of the sources that hold a page, as they are now. */
  of(id: number): string[] {
    // SQLite would make a temporary table to sort these few, and another to drop repeats.
    const sql = "SELECT name FROM entries JOIN sources ON id = source WHERE url = ? AND held > 0";
    return [...new Set(this.#connection.column<string>(sql, id))].sort();
  }

  /** As `of`, for many pages. It gives the same function for as long as the answers stay the same. */
  lookup(): Lookup {
    const c = this.#connection;
    const names = c.column<string>("SELECT DISTINCT name FROM sources");
    const stamp =
      names.length <= 1
        ? JSON.stringify(names)
        : c.value<string>("SELECT json_group_array(json_array(id, name, started_at, finished_at)) FROM sources");
    if (stamp === this.#stamp) return this.#lookup;
    if (names.length > 1) this.#load();
    this.#stamp = stamp;
    this.#lookup = names.length > 1 ? (id) => this.#sourcesOf(id) : () => names;
    return this.#lookup;
  }

  #sourcesOf(id: number): readonly string[] {
    return this.#lists[(id < this.#listOf.length && this.#listOf.values[id]) || this.#note(id, this.of(id))];
  }

  #load(): void {
    const c = this.#connection;
    [this.#listOf, this.#lists, this.#indexes] = [new IntList(), [[]], new Map()];
    const sources = c.all<{ id: number; name: string }>("SELECT id, name FROM sources ORDER BY name");
    for (const { id: source, name } of sources) {
      const withName = new Map<number, number>();
      for (const id of c.column<number>("SELECT url FROM entries WHERE source = ? AND held > 0", source)) {
        const before = this.#reach(id)[id];
        this.#listOf.values[id] = entryOf(withName, before, () =>
          this.#indexOf([...new Set([...this.#lists[before], name])]),
        );
      }
    }
  }

  #note(id: number, names: readonly string[]): number {
    this.#reach(id)[id] = this.#indexOf(names);
    return this.#listOf.values[id];
  }

  #reach(id: number): Int32Array {
    const list = this.#listOf;
    list.reserve(id + 1 - list.length);
    list.length = Math.max(list.length, id + 1);
    return list.values;
  }

  #indexOf(names: readonly string[]): number {
    return entryOf(this.#indexes, JSON.stringify(names), () => this.#lists.push(names) - 1);
  }
}
