import type { Grant } from "../access/access-control.ts";
import type { Visitor } from "../config/principals.ts";
import type { Database } from "../database/database.ts";
import { hasPage, type Visibility } from "../search/restricted/visibility.ts";
import type { Source } from "../storage/sources.ts";

export type IdTest = (id: number) => boolean;

export function idTestOf(grant: Grant | null): IdTest {
  return grant ? (id) => hasPage(grant.pages, id) : () => true;
}

/** Keeps reads to one visitor's pages. With no visitor it is the owner's, and hides nothing. */
export class PageFilter {
  readonly visitor: Visitor | null;
  readonly #database: Database;

  constructor(database: Database, visitor: Visitor | null) {
    this.#database = database;
    this.visitor = visitor;
  }

  /** For a read of many pages. It is null if nothing is hidden. */
  async grant(): Promise<Grant | null> {
    return this.visitor && (await this.#database.access()).grantOf(this.visitor);
  }

  /** For a read of a few. `urlsOf` gives the pages that its result shows. */
  async read<Result>(
    work: (grant: Grant | null) => Promise<Result>,
    urlsOf: (result: Result) => readonly string[],
  ): Promise<Result> {
    return this.visitor ? (await this.#database.access()).read(this.visitor, work, urlsOf) : work(null);
  }

  async visibilityOf(grant: Grant | null): Promise<Visibility | undefined> {
    return grant ? (await this.#database.access()).visibilityOf(grant) : undefined;
  }

  /** False if a rule hides the page at exactly this URL. */
  async shows(url: string): Promise<boolean> {
    const { store } = await this.#database.openExisting();
    return this.read(
      async (grant) => !grant || (await store.access.idsOf([url])).some(idTestOf(grant)),
      (isShown) => (isShown ? [url] : []),
    );
  }

  /** Those that the visitor may know of. */
  async sourcesAmong(sources: readonly Source[], grant: Grant | null): Promise<Source[]> {
    const hidden =
      grant && this.visitor && (await (await this.#database.access()).hiddenSourcesOf(this.visitor, grant));
    return sources.filter(({ id }) => !hidden?.has(id));
  }
}
