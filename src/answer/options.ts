import { refuseUsage } from "../base/errors.ts";
import { MODEL_DEFAULTS } from "../config/defaults.ts";
import type { ModelOptions } from "../config/option-types.ts";
import { checkOptions, MODEL_OPTIONS } from "../config/options.ts";
import type { AskOptions } from "./types.ts";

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
  const given = checkOptions(options, MODEL_OPTIONS);
  const { llmUrl, llmModel, llmBudget, llmTimeout } = { ...MODEL_DEFAULTS, ...defaults, ...given };
  if (llmUrl === undefined && llmModel === undefined) return null;
  if (llmUrl === undefined) refuseUsage("--llm-model needs --llm-url, such as http://localhost:11434/v1");
  if (llmModel === undefined) refuseUsage("--llm-url needs --llm-model, the name of a model that the server has");
  const url = URL.parse(llmUrl);
  if (url === null || !/^https?:$/.test(url.protocol))
    refuseUsage("--llm-url must be an http or https URL, such as http://localhost:11434/v1");
  if (url.username || url.password) refuseUsage("--llm-url may hold no user or password; put the key in ITSY_LLM_KEY");
  const key = (options.llmKey ?? process.env.ITSY_LLM_KEY)?.trim() || null;
  if (key !== null && !/^[ -~]+$/.test(key))
    refuseUsage("the model's key must be one line of ASCII; check ITSY_LLM_KEY");
  return { url, name: llmModel, key, budget: llmBudget, timeoutMs: llmTimeout };
}
