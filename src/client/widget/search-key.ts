/** What a private server gave this reader. It opens only the search, and ends when they sign out there. */
export class SearchKey {
  readonly #server: string;
  readonly #item: string;
  /** A browser may deny a site its storage. The reader then signs in on each page. */
  #unstored: string | null = null;
  #onSignedIn?: () => void;

  constructor(server: string, signal: AbortSignal) {
    this.#server = server;
    this.#item = `itsy-search-key ${server}`;
    const onMessage = ({ origin, data }: MessageEvent): void => {
      if (origin !== new URL(server).origin || typeof data?.itsySearchKey !== "string") return;
      this.value = data.itsySearchKey;
      this.#onSignedIn?.();
    };
    addEventListener("message", onMessage, { signal });
  }

  /** It is read each time, as the reader may have signed in from another tab. */
  get value(): string | null {
    try {
      return this.#unstored ?? localStorage.getItem(this.#item);
    } catch {
      return null;
    }
  }

  set value(key: string | null) {
    this.#unstored = null;
    try {
      if (key === null) localStorage.removeItem(this.#item);
      else localStorage.setItem(this.#item, key);
    } catch {
      this.#unstored = key;
    }
  }

  /** The token is typed into the server's own window, so this site never sees it. */
  signIn(): Promise<void> {
    const query = new URLSearchParams({ origin: location.origin });
    open(`${this.#server}widget/connect?${query}`, "itsy-sign-in", "popup,width=480,height=480");
    return new Promise((resolve) => {
      this.#onSignedIn = resolve;
    });
  }
}
