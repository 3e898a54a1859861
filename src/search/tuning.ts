/** Every number that the order of hits depends on. docs/ranking.md says what each signal is worth. */
export const TUNING = {
  /** BM25's k1: the weighted frequency at which a word earns half of what it can. */
  saturation: 1.6,
  /** By field: body, title, heading, definition, URL. */
  fieldWeights: [1, 5, 2.5, 2.5, 2],
  /** BM25's b, by field: how much a long field dilutes its words. */
  lengthEffects: [0.8, 0.5, 0.3, 0.2, 0.3],
  /** For each unit of the weights that link analysis gives to link texts. */
  anchorWeight: 0.4,
  /** The most that PageRank can raise a score by, as a share of it. */
  popularity: 0.1,
  functionWord: 0.2,
  synonym: 0.8,
  /** What the parts of a name are worth, found apart, against the name itself. */
  nameParts: 0.6,
  /** The same for `property` against `@property`. */
  unsigned: 0.6,
  /** The same for "datatypes" against "data types". */
  joinedWords: 0.8,
  /** What a compound such as `std::string` adds, found whole, to the worth of its words. */
  compound: 0.8,
  /** Added to the count of a language's pages, so that no word is common for being on the only page in Welsh. */
  languageSmoothing: 50,
  /** The share of its weight that a match earns in OpenSearch when its frequency is not known there. */
  uncountedShare: 0.4,

  /** How many of the best pages are reranked. The signals below are shares of the query's weight. */
  rerankDepth: 100,
  /** Where the best have many versions or translations, up to this many times as many are. */
  maxDepthFactor: 4,
  /** How many more are reranked from other hosts, or as home pages. */
  extraDepth: 20,
  /** In `auto` mode, what a word earns by being there at all. */
  presence: 0.05,
  completeness: 0.2,
  exactness: 0.15,
  proximity: 0.55,
  /** Two words further apart than this are not near. At this closeness, a pair earns half of what it can. */
  maxDistance: 8,
  halfCloseness: 1,
  /** For having all of a longer query word for word, as a page has an error message. */
  verbatim: 0.3,
  /** BM25 for one section, whose heading and page title count as so many occurrences. */
  sections: {
    weight: 1,
    saturation: 2,
    lengthEffect: 0.5,
    usualLength: 150,
    headingWeight: 2.5,
    titleWeight: 1,
    shownShare: 0.85,
  },
  /** For being called so by links. At this weight of link text a word earns half of it. */
  linkText: 0.6,
  halfLinkText: 4,
  /** For a title that is the query and nothing else. */
  exactTitle: 0.5,
  /** For having the query in the title of a page that many lead to, as a chapter's first page does. */
  overview: 1,
  /** For the home page of the site that the query names. */
  home: 3.5,
  /** The factor for the pages of a site that one of the query's words names. */
  namedSite: 1.4,
  /** The factor for release notes, a glossary or an index that the query does not ask for. */
  digest: 0.7,
  /** How far a label's fit goes by the count of the query's words that it has, and not by their rarity. */
  evenness: 0.3,
  /** What a word of a label counts for if only its stem is the query's. */
  stemmedLabel: 0.85,
  /** The same if it lacks the query's sign, and what a label's fit keeps if the query is only a part of its name. */
  unsignedLabel: 0.6,
  partOfName: 0.6,
  /** How much of what BM25F withholds from a long page it gets back, if one of its sections is named as the query. */
  lengthRelief: 0.5,
  /** By kind of label: title, heading, definition, id, lead, URL name. */
  labels: [1.1, 0.45, 0.6, 0.7, 0.4, 0.65],
  /** A name is often a title, a heading and an id at once. The best of them counts in full, and the others by this. */
  lesserLabel: 0.3,
  /** The least focus of a match on the name at the start of a definition, or at the end of an id. */
  nameFocus: 0.5,
  /** A title's focus is the share of its words that match, to this power. */
  titleFocus: 0.7,
  /** What a word counts for in a section's label if only the page's title has it. */
  titleContext: 0.7,
  /** A page whose title has this much of the query opens at its top. */
  wholeTitle: 0.87,
  /** From this fit on, a label names what is asked for. */
  convincingFit: 0.4,

  /** Similarities are cosines, rescaled so that unrelated texts have 0. */
  meaning: {
    /** How many of the nearest pages are reranked, beside the best by words. */
    depth: 40,
    /** A page with none of the words is a hit if it is this near, and nearly as near as the nearest. */
    leastSimilarity: 0.38,
    leastShareOfBest: 0.75,
    /** How much nearer to some page than its correction a query must be to stand. A lone correction is near any page that has it. */
    typedLead: { usual: 0.03, loneWord: -0.1 },
    /** What a page with none of the words scores in the first stage. */
    bareScore: 0.001,
    /** By the count of the query's words: what a page's strength is worth, in multiples of the best score by words. */
    weights: [1, 4, 7],
    /** How quickly that falls as a label of the best page by words fits the query. */
    labelTrust: 2,
    /** The weight if that page has a longer query word for word, as it would an error message. */
    quotedWeight: 0.5,
    /** A chunk that is nearer by this much counts e times as much towards its page's strength. */
    temperature: 0.065,
    /** The factors for the chunk that opens a page, and for the most popular page. */
    firstChunk: 2,
    popular: 4,
    /** A page's strength is divided by the count of its chunks, to this power. */
    lengthEffect: 0.4,
    /** Strength is measured from the furthest of the nearest pages, but from at least this far below the nearest. */
    leastSpan: 0.15,
  },

  /** How alike two pages must be to fold. Less is asked of one that declares itself a copy, as that may be in error. */
  nearCopy: 0.85,
  declaredCopy: 0.65,
  /** The same for pages at parallel URLs, such as those of two versions. */
  variantCopy: 0.5,
  /** A copy may stand for the others if it has this much of what the fullest of them has of the query. */
  fullCopy: 0.9,
  /** How many versions and translations are looked for, for each hit. */
  maxVariants: 60,
  /** Each hit of a host after the free ones decays, down to a floor. When one host crowds the best pages, others get a try. */
  diversity: { freeHits: 2, decay: 0.8, leastFactor: 0.45, crowdedShare: 0.9 },
  /** What a word is worth in an image's alt text, caption, file name and nearby text, and the factor for having all. */
  images: { textWeights: [1, 0.9, 0.6, 0.25], fullMatch: 1.5 },
  /** What it is worth to a suggestion to be in the titles, or in the headings, of twice as many pages. */
  suggestions: { title: 3, heading: 1 },

  links: {
    damping: 0.85,
    /** The rank above the least, in multiples of the average, at which a page has half of all popularity. */
    halfPopularity: 2,
    /** What a link in a menu counts for, against one in the text. */
    menuWeight: 0.1,
    /** A text that leads to more pages of one host than this, like "Next" or "more", describes none of them. */
    maxTargets: { inText: 10, inMenu: 2 },
    /** One link text weighs this much, and each doubling of the links from one host adds as much again, up to the caps. */
    unitsPerDoubling: 2,
    maxUnitsPerHost: 6,
    maxUnits: 16,
    maxTexts: 64,
  },
  /** Each factor is 1 while its measure is below `from`, and falls in a straight line to `least` at `to`. */
  quality: {
    interstitial: 0.15,
    generated: 0.1,
    linkShare: { from: 0.6, to: 1, least: 0.7 },
    codeShare: { from: 0.85, to: 0.97, least: 0.7 },
    commonestWordShare: { from: 0.18, to: 0.45, least: 0.2 },
    titleRepeats: { from: 3, to: 5, least: 0.5 },
  },
};
