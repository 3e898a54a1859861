/** Every number that ranking depends on. docs/ranking.md says what each signal is worth. */
export const TUNING = {
  /** BM25's k1: the weighted frequency at which a word earns half of what it can. */
  saturation: 1.6,
  /** By field: body, title, heading, definition, URL. */
  fieldWeights: [1, 5, 2.5, 2.5, 2],
  /** BM25's b, by field: how much a long field dilutes its words. */
  lengthEffects: [0.8, 0.5, 0.3, 0.2, 0.3],
  /** For each unit of the weights that the graph pass gives to link texts. */
  anchorWeight: 0.4,
  /** The most that PageRank can raise a score by, as a share of it. */
  popularity: 0.1,
  functionWord: 0.2,
  synonym: 0.8,

  /** How many of the best pages are reranked. The signals below are shares of the query's weight. */
  rerankDepth: 100,
  /** In `auto` mode, what a word earns by being there at all. */
  presence: 0.1,
  completeness: 0.35,
  exactness: 0.15,
  proximity: 0.35,
  /** How far a label's fit goes by the count of the query's words that it has, and not by their rarity. */
  evenness: 0.3,
  /** What a word of a label counts for if only its stem is the query's. */
  stemmedLabel: 0.85,
  /** By kind of label: title, heading, definition, id, lead, URL name. */
  labels: [0.8, 0.6, 0.6, 0.6, 0.4, 0.2],
};
