/** Someone whom a provider or a proxy vouches for. */
export interface Person {
  /** What the page calls them. */
  name: string;
  principals: readonly string[];
}

/** Who is asking, and how that is known. */
export interface Caller {
  /** A `key` is a session's search key, which a widget sends. */
  by: "token" | "key" | "session" | "proxy";
  /** Whether they have shown the admin token, and so may read every page. */
  isAdmin: boolean;
  principals: readonly string[];
  /** Only a `Person` has one. */
  name?: string;
  /** Only a session has one. */
  searchKey?: string;
}
