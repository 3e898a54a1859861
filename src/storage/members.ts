import type { HttpHeaders } from "../document/headers.ts";
import { containersOf } from "../url/members.ts";
import type { Hidden } from "./blocks.ts";
import { dropUnheld } from "./page-rows.ts";
import { type Sql, sql } from "./sql.ts";
import { BaseSqlStore, selectColumn } from "./sql-database.ts";
import { idOfUrl, idsOfUrls } from "./url-index.ts";
import { MEMBER_ROLE } from "./visits.ts";

/** A source's entry for a file or message in a container. */
export interface MemberEntry {
  url: string;
  /** In a folder, that of the outermost container. */
  path: string | null;
  /** Null if it has to be read again. */
  stamp: string | null;
  held: boolean | number;
}

/** A container whose body is stored. */
export interface StoredContainer {
  url: string;
  depth: number;
  /** Stands for its members as they were last read. */
  stamp: string | null;
  headers: HttpHeaders;
  bodyHash: string;
  optionsHash: string;
}

/** The stamp of a member that is a secret, or has one in it, ends in this. */
export const SECRET_MARK = " secret";
/** The stamp of a member that goes when its folder's refresh is accepted starts with this. */
export const GONE_MARK = "gone ";

const IS_GONE = sql`coalesce(stamp, '') LIKE ${`${GONE_MARK}%`}`;
const MEMBERS = sql`SELECT urls.url, path, stamp, held FROM entries JOIN urls ON id = entries.url WHERE role = ${MEMBER_ROLE}`;

/** The members of containers. They are in no queue, and stay for as long as their containers do. */
export class MemberStore extends BaseSqlStore {
  /** With `prefix`, only those of a folder's containers whose paths start with it. */
  of(source: number, prefix = ""): Promise<MemberEntry[]> {
    return this.db.all(sql`${MEMBERS} AND source = ${source}
      AND substr(coalesce(path, ''), 1, length(CAST(${prefix} AS text))) = ${prefix}`);
  }

  /** The entries by which sources hold the page at `url` as a member. */
  at(url: string): Promise<MemberEntry[]> {
    return this.db.all(sql`${MEMBERS} AND held > 0 AND id = ${idOfUrl(url)}`);
  }

  /** The pages that lie in those of these pages that are containers, at any depth. */
  async within(urls: readonly string[]): Promise<string[]> {
    // A damaged container is found by its name, and has members all the same.
    const containers = new Set(
      await this.db.column<string>(sql`SELECT url FROM urls JOIN versions ON versions.id = version
        WHERE urls.id IN (${idsOfUrls(urls)}) AND (is_container OR name_only)`),
    );
    if (containers.size === 0) return [];
    const members = await this.db.column<string>(sql`SELECT DISTINCT url FROM (${MEMBERS} AND held > 0) AS members`);
    return members.filter((member) => containersOf(member).some((container) => containers.has(container)));
  }

  /** The members that are secrets or have one in them, and the scans in which one has been recognised. */
  secretUrls(): Promise<string[]> {
    return this.db.column(sql`SELECT url FROM (${MEMBERS} AND stamp LIKE ${`%${SECRET_MARK}`}) AS secrets
      UNION SELECT url FROM urls WHERE version IN (SELECT version FROM scans JOIN versions ON versions.id = version
        JOIN recognitions ON hash = body_hash AND recognitions.languages = scans.languages WHERE reason = 'secret')`);
  }

  /** The containers that have a member which is blocked or not shown, of those whose URLs start with `prefix`. */
  async containersHiding(prefix: string, isShown: (id: number) => boolean): Promise<Set<string>> {
    const members = await this.db.all<{ id: number; url: string; hidden: Hidden | null }>(sql`
      SELECT urls.id, urls.url, hidden FROM entries JOIN urls ON urls.id = entries.url JOIN pages ON pages.id = urls.id
      WHERE role = ${MEMBER_ROLE} AND held > 0 AND substr(urls.url, 1, length(CAST(${prefix} AS text))) = ${prefix}`);
    const hiding = members.filter(({ id, hidden }) => (hidden === null ? !isShown(id) : hidden === "blocked"));
    return new Set(hiding.flatMap(({ url }) => containersOf(url)));
  }

  async storedContainers(source: number): Promise<StoredContainer[]> {
    const rows = await this.db.all<Omit<StoredContainer, "headers"> & { headers: string }>(sql`
      SELECT urls.url, depth, stamp, headers, body_hash AS "bodyHash", recipe_hash AS "optionsHash"
      FROM entries JOIN urls ON urls.id = entries.url JOIN versions ON versions.id = urls.version
      WHERE source = ${source} AND held > 0 AND role != ${MEMBER_ROLE} AND is_container ORDER BY depth, urls.id`);
    return rows.map((row) => ({ ...row, headers: JSON.parse(row.headers) }));
  }

  /** Deletes these entries at once. Returns how many pages went. */
  async delete(source: number, urls: readonly string[]): Promise<number> {
    return urls.length === 0 ? 0 : this.#delete(source, sql`url IN (${idsOfUrls(urls)})`);
  }

  /** For the members of a file that gives none any more. They stay until `deleteGone`. */
  async markGone(source: number, urls: readonly string[]): Promise<void> {
    if (urls.length === 0) return;
    await this.db.change(
      "exclusive",
      sql`UPDATE entries SET stamp = CAST(${GONE_MARK} AS text) || coalesce(stamp, '')
      WHERE source = ${source} AND role = ${MEMBER_ROLE} AND url IN (${idsOfUrls(urls)}) AND NOT ${IS_GONE}`,
    );
  }

  deleteGone(source: number): Promise<number> {
    return this.#delete(source, IS_GONE);
  }

  /** Deletes the members of the files that a folder holds no longer. */
  deleteStrays(source: number): Promise<number> {
    const held = sql`SELECT path FROM entries WHERE source = ${source} AND role != ${MEMBER_ROLE} AND held > 0`;
    return this.#delete(
      source,
      sql`path IN (SELECT path FROM entries WHERE source = ${source} AND role = ${MEMBER_ROLE} EXCEPT ${held})`,
    );
  }

  #delete(source: number, condition: Sql): Promise<number> {
    const statement = sql`DELETE FROM entries WHERE source = ${source} AND role = ${MEMBER_ROLE} AND ${condition} RETURNING url`;
    return this.db.transact("exclusive", function* () {
      return yield* dropUnheld(yield* selectColumn<number>(statement));
    });
  }
}
