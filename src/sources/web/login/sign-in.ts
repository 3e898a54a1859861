import { didYouMean } from "../../../base/edit-distance.ts";
import type { Login } from "../../../config/option-types.ts";
import { firstHeader } from "../../../document/headers.ts";
import { parseMediaType } from "../../../formats/media-type.ts";
import { originOf, withoutQuery } from "../../../url/parts.ts";
import type { ResolvedSource } from "../../resolved-source.ts";
import { type Credentials, originsOf } from "../net/credentials.ts";
import { FetchFailure } from "../net/failure.ts";
import type { Fetcher } from "../net/fetcher.ts";
import { describeStatus, exactRedirectOf, type HttpResponse } from "../net/response.ts";
import { MAX_REDIRECTS } from "../redirects.ts";
import { type Form, formsIn, submissionOf } from "./form.ts";

/** The redirects after which a browser sends the same form again. */
const REPEATS_POST = [307, 308];

/** The end of a chain of redirects. */
export interface Landing {
  url: string;
  response: HttpResponse;
}

/** One visit to a site's sign-in form, with cookies of its own. */
export class SignInAttempt {
  readonly credentials: Credentials;
  readonly #fetcher: Fetcher;
  readonly #resolved: ResolvedSource;
  readonly #login: Login;

  constructor(fetcher: Fetcher, resolved: ResolvedSource, login: Login, credentials: Credentials) {
    this.#fetcher = fetcher;
    this.#resolved = resolved;
    this.#login = login;
    this.credentials = credentials;
  }

  /** The owner has named these pages, and none is stored, so robots.txt is not asked. */
  async open(first: string): Promise<Landing> {
    for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await this.#fetcher.get(url, this.#resolved, { credentials: this.credentials });
      const next = exactRedirectOf(response, url);
      if (next === null) return { url, response };
      url = next;
    }
    throw refusal(`${withoutQuery(first)} redirects more than ${MAX_REDIRECTS} times`);
  }

  /** Whether the page is at the sign-in service that the login names, and has its form. */
  hasForm(landing: Landing): boolean {
    const isThere = originsOf(this.#login.url).includes(originOf(landing.url));
    return isThere && formFor(landing, Object.keys(this.#login.fields)) !== undefined;
  }

  /** Sends all the fields, through several forms if the site asks for one at a time. Returns why it seems to have failed. */
  async submit(start: Landing): Promise<string | null> {
    let [landing, unsent] = [start, Object.keys(this.#login.fields)];
    for (;;) {
      const form = formFor(landing, unsent);
      if (!form) throw lackOfForm(landing, unsent);
      const typed = unsent.filter((name) => form.names.includes(name));
      unsent = unsent.filter((name) => !typed.includes(name));
      // The password is asked for last. Sending this form would only count as a failed try.
      if (form.asksPassword && unsent.length > 0) throw unknownField(form, unsent[0]);
      const answer = await this.#send(form, typed);
      if (answer.response.status >= 400) return `the site answers ${describeStatus(answer.response.status)}`;
      landing = await this.#follow(answer);
      if (unsent.length > 0) continue;
      if (formFor(landing, typed)?.asksPassword) return "the site shows the form again";
      await this.#handOver(landing);
      return null;
    }
  }

  /** A sign-in service may end with a form of hidden fields, which a script sends back to the site. */
  async #handOver(landing: Landing): Promise<void> {
    const site = originsOf(this.#resolved.source.seed);
    if (site.includes(originOf(landing.url))) return;
    const form = formsOf(landing).find(
      ({ visible, action, isPosted }) => visible.length === 0 && isPosted && site.includes(originOf(action)),
    );
    if (form) await this.#follow(await this.#send(form, []));
  }

  async #follow(answer: Landing): Promise<Landing> {
    const next = exactRedirectOf(answer.response, answer.url);
    return next === null ? answer : this.open(next);
  }

  async #send(form: Form, names: readonly string[]): Promise<Landing> {
    if (!form.isPosted)
      throw refusal(`the form at ${withoutQuery(form.page)} needs a script, or would put its fields in a URL`, BY_HAND);
    const { type, body } = await submissionOf(
      form,
      names.map((name) => [name, this.#login.fields[name]]),
    );
    const headers = { "content-type": type, origin: originOf(form.page), referer: form.page };
    this.#checkOrigin(form.page);
    for (let url = form.action, hops = 0; ; hops++) {
      this.#checkOrigin(url);
      const response = await this.#fetcher.post(url, this.#resolved, { headers, body, credentials: this.credentials });
      if (response.status >= 500) throw outage({ url, response });
      const next = exactRedirectOf(response, url);
      if (next === null || !REPEATS_POST.includes(response.status) || hops >= MAX_REDIRECTS) return { url, response };
      url = next;
    }
  }

  #checkOrigin(url: string): void {
    if (this.credentials.areFor(url)) return;
    throw refusal(
      `it leads to ${originOf(url)}, and the fields go only to the origins of the seed and of the login's url`,
      "if that is your sign-in service, name it as the url",
    );
  }
}

const BY_HAND = "sign in with a browser, and give its cookies with --cookies FILE";

/** The form that has most of these controls. A page may also have a longer one with the same names, for signing up. */
export function formFor(landing: Landing, names: readonly string[]): Form | undefined {
  const matches = (form: Form): number => names.filter((name) => form.visible.includes(name)).length;
  return formsOf(landing)
    .filter((form) => matches(form) > 0)
    .sort((a, b) => matches(b) - matches(a) || a.visible.length - b.visible.length)[0];
}

function formsOf({ url, response: { headers, body } }: Landing): Form[] {
  const { format } = parseMediaType(firstHeader(headers, "content-type"));
  return body && (format === "html" || format === "unlabelled") ? formsIn({ url, headers, body }) : [];
}

export function refusal(cause: string, cure = "check the login"): FetchFailure {
  return new FetchFailure("credentials", `${cause}; ${cure}`);
}

function outage({ url, response }: Landing): FetchFailure {
  return new FetchFailure("http-status", `${withoutQuery(url)} answers ${describeStatus(response.status)}`, true);
}

function lackOfForm(landing: Landing, names: readonly string[]): FetchFailure {
  const { status } = landing.response;
  if (status >= 300) return refusal(outage(landing).message, status >= 500 ? "try again later" : undefined);
  const form = formsOf(landing).find(({ asksPassword }) => asksPassword);
  if (form && form.visible.length > 0) return unknownField(form, names[0]);
  return refusal(
    `${withoutQuery(landing.url)} has no form with a field "${names[0]}"`,
    `if a script draws it, ${BY_HAND}`,
  );
}

function unknownField({ page, visible }: Form, name: string): FetchFailure {
  const cause = `the form at ${withoutQuery(page)} has no field "${name}", but has ${visible.join(", ")}`;
  return refusal(cause + didYouMean(name, visible));
}
