import { LAID_OUT_TYPES } from "../../document/laid-out-types.ts";
import { isWebMember } from "../../url/members.ts";
import { type Backend, type Hit, type Query, type Results, SearchFailure } from "./backend.ts";
import type { ScriptTag } from "./script-tag.ts";
import { SearchKey } from "./search-key.ts";

/** A proxy may ask for hours, and a reader does not wait that long. */
const MAX_RETRY_AFTER_S = 60;

/** The answer of `/widget/access`: what the server lets this page's origin do. */
interface Access {
  maySearch: boolean;
  maySendCookies: boolean;
  maySignIn: boolean;
}

function parametersOf({ text, filter, language }: Query): Record<string, string> {
  return { q: text, ...(filter && { filter }), ...(language && { "prefer-language": language }) };
}

/** Hits from the `itsy serve` that sent the script. */
export class ServerBackend implements Backend {
  readonly #tag: ScriptTag;
  readonly #server: string;
  readonly #key: SearchKey;
  /** By this the server tells one tab's searches from another's. It lasts only as long as the page. */
  readonly #box = Math.random().toString(36).slice(2);
  #step = 0;
  #hasUnendedSearch = false;
  #isBlockedByPolicy = false;

  constructor(tag: ScriptTag, signal: AbortSignal) {
    this.#tag = tag;
    this.#server = new URL(".", tag.url).href;
    this.#key = new SearchKey(this.#server, signal);
    const onViolation = ({ blockedURI, disposition, effectiveDirective }: SecurityPolicyViolationEvent): void => {
      this.#isBlockedByPolicy ||=
        disposition === "enforce" && effectiveDirective === "connect-src" && blockedURI.startsWith(this.#server);
    };
    document.addEventListener("securitypolicyviolation", onViolation, { signal });
    if (tag.options.token !== undefined)
      console.error(
        "itsy: data-token is not used, and shows the access token to all; take it out, and change the token",
      );
  }

  async search(
    query: Query,
    { offset, limit }: { offset: number; limit: number },
    signal: AbortSignal,
  ): Promise<Results> {
    // Further hits are no keystroke, and count as a part of the same search.
    const place: Record<string, string> = offset > 0 ? { offset: String(offset) } : { typing: "true" };
    const parameters = { ...parametersOf(query), ...place, ...this.#nextStep(), limit: String(limit), prefix: "true" };
    const key = this.#key.value;
    const response = await this.#ask("api/search", parameters, { signal }).catch(() => null);
    if (!response) throw await this.#whyNoResponse(signal);
    // The key has ended, unless a new one came meanwhile.
    if (response.status === 401 && key === this.#key.value) this.#key.value = null;
    if (!response.ok) throw await this.#failureOf(response, signal);
    const id = response.headers.get("itsy-search-id");
    this.#hasUnendedSearch = id !== null;
    const reportClick = (index: number): void => {
      // A report that is lost costs the reader nothing.
      if (id) this.#ask("api/click", { id, hit: String(index) }, { method: "POST", keepalive: true }).catch(() => {});
    };
    return { ...(await response.json()), reportClick };
  }

  reportEnd(query: Query): void {
    if (!this.#hasUnendedSearch) return;
    const isEmptied = query.text.trim() === "";
    this.#hasUnendedSearch = !isEmptied;
    const asked: Record<string, string> = isEmptied
      ? { q: "", typing: "true" }
      : { ...parametersOf(query), prefix: "true" };
    const parameters = { ...asked, ...this.#nextStep(), limit: "1" };
    this.#ask("api/search", parameters, { keepalive: true }).catch(() => {});
  }

  /** As on the search page: a file opens through the server, and Markdown, mail or a record as its stored copy. */
  linkTo({ url, type, section }: Hit): string {
    const target = section?.url ?? url;
    const fragment = target.startsWith(`${url}#`) ? target.slice(url.length) : "";
    const isLaidOut = LAID_OUT_TYPES.has(type);
    if (type !== "record" && isWebMember(url)) return this.#urlOf(isLaidOut ? "copy" : "member", { url }) + fragment;
    if (/^https?:\/\//i.test(target)) return target;
    if (!isLaidOut && type !== "record" && target.startsWith("file:///"))
      return `${this.#server}file${target.slice("file://".length)}`;
    return this.#urlOf("copy", { url }) + fragment;
  }

  linkToAllResults(query: Query): string {
    return this.#urlOf("", parametersOf(query));
  }

  get #sendsCookies(): boolean {
    return this.#tag.options.credentials !== undefined;
  }

  #nextStep(): Record<string, string> {
    return { box: this.#box, step: String(++this.#step) };
  }

  #urlOf(path: string, parameters: Record<string, string>): string {
    return `${this.#server}${path}?${new URLSearchParams(parameters)}`;
  }

  #ask(path: string, parameters: Record<string, string>, init: RequestInit): Promise<Response> {
    const key = this.#key.value;
    return fetch(this.#urlOf(path, parameters), {
      ...init,
      headers: key ? { authorization: `Bearer ${key}` } : {},
      credentials: this.#sendsCookies ? "include" : "same-origin",
    });
  }

  #askAccess(signal: AbortSignal): Promise<Access | null> {
    return fetch(`${this.#server}widget/access`, { signal })
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
  }

  /** A browser reports a refused origin just as it does a server that is down. Any origin may ask which it is. */
  async #whyNoResponse(signal: AbortSignal): Promise<SearchFailure> {
    const access = await this.#askAccess(signal);
    if (this.#isBlockedByPolicy)
      return new SearchFailure("refused", `add ${this.#server} to connect-src in this page's security policy`);
    if (access && !(this.#sendsCookies ? access.maySendCookies : access.maySearch))
      return new SearchFailure("refused", `start ${this.#server} with --cors ${location.origin}`);
    return new SearchFailure("unreachable", `${this.#server} does not answer`);
  }

  async #failureOf(response: Response, signal: AbortSignal): Promise<SearchFailure> {
    const { status, headers } = response;
    if (status === 401)
      return (await this.#askAccess(signal))?.maySignIn
        ? new SearchFailure("private", "the reader must sign in", { signIn: () => this.#key.signIn() })
        : new SearchFailure("private", `readers can sign in only with --cors ${location.origin}`);
    // A proxy's own refusal is no JSON.
    const { error = `${this.#server} answered ${status}` } = await response.json().catch(() => ({}));
    if ([400, 414, 431].includes(status)) return new SearchFailure("invalid", error);
    const retryAfterMs = Math.min(Number(headers.get("retry-after")) || 0, MAX_RETRY_AFTER_S) * 1000;
    const kind = status === 429 ? "busy" : status === 403 ? "refused" : status > 501 ? "unreachable" : "failed";
    return new SearchFailure(kind, error, { retryAfterMs });
  }
}
