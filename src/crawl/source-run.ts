import type { Wall } from "../extract/walls.ts";
import type { Budget } from "./frontier/budget.ts";
import { Offers } from "./offers.ts";
import type { Profile } from "./profile.ts";
import type { Profiles } from "./profiles.ts";
import { Redirects } from "./redirects.ts";
import { type SeenText, Traps } from "./traps.ts";

/** What one crawl keeps in memory for one web source. */
export class SourceRun {
  readonly profile: Profile;
  readonly budget: Budget;
  readonly offers: Offers;
  readonly traps: Traps;
  readonly redirects = new Redirects();
  /** The origins whose sitemaps have been looked for. */
  readonly mappedOrigins = new Set<string>();
  /** Whether its seed has been read. Until then its queue waits, as its scope and session may not be known. */
  isOpen = false;
  /** How many pages went because the seed no longer leads to them. */
  removed = 0;
  /** The URLs that its seed has led through. */
  readonly seedRoute: string[] = [];
  seedWall: Wall | null = null;
  error: string | null = null;

  constructor(profile: Profile, profiles: Profiles, budget: Budget, seen: SeenText) {
    this.profile = profile;
    this.budget = budget;
    this.offers = new Offers(profile, profiles, this.budget);
    this.traps = new Traps(seen, profile.source.seed);
  }
}
