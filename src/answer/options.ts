import { ItsyError } from "../base/errors.ts";
import { checkOptions, type Rule, text, wholeNumber } from "../crawl/options.ts";
import type { AskOptions, ModelOptions } from "./types.ts";

export const DEFAULT_BUDGET = 6000;
const DEFAULT_TIMEOUT_MS = 30_000;
export const MAX_ANSWER_MS = 300_000;

export const MODEL_RULES: Record<keyof ModelOptions, Rule> = {
  // A rule's refusal repeats the value, and a URL may hold a key. So `toModel` checks it.
  llmUrl: { expects: "a URL in quotes", accepts: (value) => typeof value === "string" },
  llmModel: text("a model's name", /^(?=.*\S)\P{Cc}+$/u),
  llmBudget: wholeNumber(2000, 100_000),
  llmTimeout: wholeNumber(1, MAX_ANSWER_MS),
};

/** A model with nothing left to default. */
export interface Model {
  url: URL;
  name: string;
  key: string | null;
  budget: number;
  timeoutMs: number;
}

/** Null if none is named. */
export function toModel(options: AskOptions, defaults: ModelOptions = {}): Model | null {
  if (options.llm === false) return null;
  const given = { ...defaults, ...checkOptions<ModelOptions>(options, MODEL_RULES) };
  const { llmUrl, llmModel, llmBudget = DEFAULT_BUDGET, llmTimeout = DEFAULT_TIMEOUT_MS } = given;
  if (llmUrl === undefined && llmModel === undefined) return null;
  if (llmUrl === undefined) refuse("--llm-model needs --llm-url, such as http://localhost:11434/v1");
  if (llmModel === undefined) refuse("--llm-url needs --llm-model, the name of a model that the server has");
  const url = URL.parse(llmUrl);
  if (url === null || !/^https?:$/.test(url.protocol))
    refuse("--llm-url must be an http or https URL, such as http://localhost:11434/v1");
  if (url.username || url.password) refuse("--llm-url may hold no user or password; put the key in ITSY_LLM_KEY");
  const key = (options.llmKey ?? process.env.ITSY_LLM_KEY)?.trim() || null;
  if (key !== null && !/^[ -~]+$/.test(key)) refuse("the model's key must be one line of ASCII; check ITSY_LLM_KEY");
  return { url, name: llmModel, key, budget: llmBudget, timeoutMs: llmTimeout };
}

function refuse(message: string): never {
  throw new ItsyError("usage", message);
}
