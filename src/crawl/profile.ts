import type { Recipe } from "../extract/digest.ts";
import { languageTag } from "../extract/language.ts";
import { digestOf } from "../extract/packed-document.ts";
import { EXTRACTION_VERSION } from "../extract/version.ts";
import type { Source } from "../store/sources.ts";
import { isLoopback } from "../url/address.ts";
import { Boundary } from "./boundary.ts";
import type { Terms } from "./frontier/pace.ts";
import type { Credentials } from "./net/credentials.ts";
import { DEFAULT_DELAY_MS, type GivenOptions, type OptionsInForce, parseDuration, withDefaults } from "./options.ts";

const ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

export function recipeOf({ language, ignoreRobots, content, ignore, assets }: OptionsInForce): Recipe {
  return { language: languageTag(language), ignoreRobots, content, ignore, assets, version: EXTRACTION_VERSION };
}

export function recipeHashOf(options: OptionsInForce): string {
  return digestOf(JSON.stringify([recipeOf(options), options.render]));
}

/** A source with the options that are in force for this crawl. */
export class Profile {
  source: Source;
  boundary: Boundary;
  readonly options: OptionsInForce;
  readonly credentials: Credentials;
  /** Why it cannot fetch, such as a header whose value was not given. */
  readonly fault: string | null;
  readonly recipe: Recipe;
  readonly recipeHash: string;
  readonly maxAgeMs: number;
  /** The options without their defaults. */
  readonly given: GivenOptions;
  readonly #terms = new Map<string, Terms>();

  constructor(source: Source, options: GivenOptions, credentials: Credentials, fault: string | null) {
    this.source = source;
    this.given = options;
    this.options = withDefaults(options);
    this.credentials = credentials;
    this.fault = fault;
    this.boundary = new Boundary(source, options);
    this.recipe = recipeOf(this.options);
    this.recipeHash = recipeHashOf(this.options);
    this.maxAgeMs = parseDuration(options.maxAge ?? "0");
  }

  update(source: Source): void {
    this.source = source;
    this.boundary = new Boundary(source, this.given);
  }

  termsFor(hostname: string): Terms {
    const { delay, perHost } = this.options;
    const terms = this.#terms.get(hostname) ?? {
      delayMs: delay ?? (isLoopback(hostname) ? 0 : DEFAULT_DELAY_MS),
      perHost,
    };
    this.#terms.set(hostname, terms);
    return terms;
  }

  headersFor(url: string): Record<string, string> {
    return { "user-agent": this.options.userAgent, accept: ACCEPT, ...this.credentials.headersFor(url) };
  }
}
