// The API's parameters, which are checked, and its answers, which are published.
import { z } from "zod";
import type { Answer } from "../../answer/types.ts";
import { MAX_HITS, MAX_QUERY_LENGTH, MAX_QUERY_WORDS } from "../../search/request.ts";
import type { SearchOptions, SearchResult } from "../../search/types.ts";

export const text = z.string({
  error: ({ input }) => (input === undefined ? "it is missing" : "give it once, as text"),
});
/** A parameter without a value is on, as a flag is. */
export const flag = z.stringbool({
  truthy: ["", "true", "1", "on", "yes"],
  falsy: ["false", "0", "off", "no"],
  error: "it must be true or false",
});
const jsonFlag = z.boolean({ error: "it must be true or false" });
export const count = (least: number, most: number): z.ZodType<number, unknown> => {
  const error = `it must be a whole number from ${least} to the limit of ${most}`;
  return z.coerce.number({ error }).int({ error }).min(least, { error }).max(most, { error });
};

const query = text.describe(`A query, of at most ${MAX_QUERY_LENGTH} characters and ${MAX_QUERY_WORDS} words.`);
const filter = text.optional().describe("A query that hits must match, and that is neither scored nor marked.");

/** An answer's id, or a box's name. */
export const shortId = text.pipe(z.string().max(64, "it must have at most 64 characters"));

export const boxParameters = {
  box: shortId.optional().describe("A random name for the search box, which tells one tab's searches from another's."),
  step: count(0, Number.MAX_SAFE_INTEGER).optional().describe("A number that rises with each request of the box."),
};

export const searchParameters = z
  .object({
    q: query.optional(),
    limit: count(0, MAX_HITS).optional().describe(`Default 10. With offset, at most ${MAX_HITS}.`),
    offset: count(0, MAX_HITS).optional(),
    match: z.enum(["auto", "all", "any"]).optional(),
    filter,
    sort: z.enum(["relevance", "date"]).optional(),
    correct: flag.optional().describe("False to never search for a corrected spelling."),
    "no-correct": flag.optional().describe("The same as correct=false."),
    meaning: flag.optional().describe("False to go by words alone, in a database that is embedded."),
    "no-meaning": flag.optional().describe("The same as meaning=false."),
    "prefer-language": text
      .optional()
      .describe("Which translation stands for a page, as in de,en. Default: Accept-Language."),
    preferLanguage: text.optional().describe("The same as prefer-language."),
    images: flag.optional().describe("Find images."),
    facets: flag.optional().describe("Count the matches by site, source, type and language."),
    explain: flag.optional().describe("Give each score's parts."),
    prefix: flag.optional().describe("Complete a last word that looks unfinished."),
    typing: flag
      .optional()
      .describe("This is a keystroke on the way to a query, and is not to count as a search of its own."),
    ...boxParameters,
  })
  .refine(({ q, filter: only }) => q !== undefined || only !== undefined, { path: ["q"], error: "it is missing" });

/** The parameters by the library's names. */
export function searchOptionsOf(parameters: z.output<typeof searchParameters>): SearchOptions {
  const { q: _q, typing: _typing, box: _box, step: _step, ...given } = parameters;
  const { "no-correct": noCorrect, correct = !noCorrect, ...rest } = given;
  const { "prefer-language": tags, preferLanguage = tags, "no-meaning": noMeaning, ...options } = rest;
  return { ...options, correct, preferLanguage, ...(noMeaning && { meaning: false }) };
}

export const suggestParameters = z.object({ q: query, limit: count(0, 50).optional().describe("Default 8."), filter });

export const clickParameters = z.object({
  id: shortId.describe("The Itsy-Search-Id header of the answer."),
  hit: count(0, MAX_HITS).describe("The hit's place in that answer, from 0."),
});

const section = z.object({ title: z.string(), url: z.string() });
const counts = z.record(z.string(), z.number());

export const searchResult = z.object({
  query: z.string(),
  correction: z.string().nullable().describe("A likelier spelling, when a word is on no page."),
  corrected: z.boolean().describe("Whether the hits are for the correction."),
  excluded: z.array(z.string()).describe("The words and phrases whose pages were left out."),
  total: z.number().describe("Matching pages, before copies fold."),
  totalIsExact: z.boolean(),
  tookMs: z.number(),
  hits: z.array(
    z.object({
      url: z.string(),
      title: z.string(),
      score: z.number(),
      type: z.string(),
      language: z.string(),
      date: z.iso.datetime().nullable(),
      sender: z.string().optional().describe("Of a message, its sender's name and address."),
      sources: z.array(z.string()),
      meta: z.record(z.string(), z.string()),
      copies: z.array(z.string()).describe("Its duplicates, versions and translations."),
      variants: z.array(z.object({ url: z.string(), language: z.string(), version: z.string() })),
      snippet: z.string().describe("Plain text, to be escaped before it is put in a page."),
      highlights: z.array(z.tuple([z.number(), z.number()])).describe("UTF-16 ranges of the snippet."),
      missing: z.array(z.string()),
      matched: z.enum(["words", "meaning", "both"]),
      section: section.nullable(),
      moreSections: z.array(section),
      line: z.number().optional().describe("In source code, the line that has the query's words, from 1."),
      nameOnly: z.literal(true).optional().describe("It is set if only the file's name is searchable."),
      pageUrl: z.string().optional().describe("Of an image, the page that shows it."),
      alt: z.string().optional(),
      explain: z
        .object({
          pinned: z.boolean().optional(),
          parts: counts,
          factors: counts,
          words: z.array(
            z.object({ word: z.string(), weight: z.number(), fields: counts, positions: z.array(z.number()) }),
          ),
        })
        .optional(),
    }),
  ),
  facets: z.object({ site: counts, source: counts, type: counts, language: counts }).optional(),
  dated: z.number().optional().describe("With facets, how many of the matches have a date."),
  notice: z.string().optional().describe("It is set if the hits are by words alone because the model is unavailable."),
}) satisfies z.ZodType<SearchResult>;

export const askBody = z.object(
  {
    question: text.describe(`At most ${MAX_QUERY_LENGTH} characters and ${MAX_QUERY_WORDS} words.`),
    filter: text.optional().describe("A query that the pages must match."),
    llm: jsonFlag.optional().describe("False to quote, even if the server has a model."),
    meaning: jsonFlag.optional().describe("False to go by words alone, in a database that is embedded."),
    stream: jsonFlag
      .optional()
      .describe("Answer in server-sent events: a `quote`, any number of `text`, then one `answer`."),
  },
  { error: 'it must be JSON such as {"question": "How is tea brewed?"}' },
);

const citations = z.array(
  z.object({
    url: z.string().describe("It leads to the section, where the page has a link to it."),
    title: z.string(),
    type: z.string(),
    section: z.string().nullable(),
    quote: z.string().describe("Plain text, as the page has it."),
    code: z.array(z.tuple([z.number(), z.number()])).describe("UTF-16 ranges of the quote that are code."),
  }),
);

export const answerResult = z.object({
  answer: z.string().describe("Plain text. In a model's answer, [1] stands for the first citation."),
  citations: citations.describe("Empty if nothing answers."),
  model: z.string().nullable().describe("The model that wrote the answer, or null if it is a quote."),
  notice: z.string().nullable().describe("Why the model's answer is not given, or should be doubted."),
  passages: citations.describe("All that was retrieved, the best first."),
}) satisfies z.ZodType<Answer>;

export const refusals = {
  "4xx": z.object({ error: z.string() }).describe("The request is refused, and the error says why."),
};

/** The options of a route of the admin API. */
export const ownerRoute = <Schema extends object>(operationId: string, summary: string, schema: Schema) => ({
  config: { audience: "owner" as const },
  schema: {
    operationId,
    summary,
    tags: ["admin"],
    security: [{ token: [] }],
    ...schema,
    response: { "2xx": z.unknown(), ...refusals },
  },
});
