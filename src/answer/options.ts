import { refuseUsage } from "../base/errors.ts";
import { MODEL_DEFAULTS, REMOTE_MODEL_TIMEOUT_MS } from "../config/defaults.ts";
import type { ModelOptions } from "../config/option-types.ts";
import { checkOptions, MODEL_OPTIONS } from "../config/options.ts";
import { isPrivateAddress } from "../url/address.ts";
import { MAX_PROMPT_TOKENS } from "./context-window.ts";
import type { AskOptions } from "./types.ts";

/** A name with no dot, such as a container's, or one under a suffix that is kept for private networks. */
const LOCAL_NAME = /^[\w-]+$|\.(?:local|internal|lan|home\.arpa)\.?$/;

/** A model with nothing left to default. */
export interface Model {
  url: URL;
  name: string;
  key: string | null;
  budget: number;
  maxPromptTokens: number;
  /** Whether it runs on this machine or its network, where it may be slow but is the owner's to wait for. */
  isLocal: boolean;
  /** How long it may be silent. Null if there is no limit. */
  timeoutMs: number | null;
}

/** Null if none is named. */
export function toModel(options: AskOptions, defaults: ModelOptions = {}): Model | null {
  if (options.llm === false) return null;
  const given = checkOptions(options, MODEL_OPTIONS);
  const { llmUrl, llmModel, llmBudget, llmTimeout } = { ...defaults, ...given };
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
  const isLocal = isPrivateAddress(url.hostname) || LOCAL_NAME.test(url.hostname);
  const budget = llmBudget ?? MODEL_DEFAULTS.llmBudget;
  return {
    url,
    name: llmModel,
    key,
    budget,
    // An owner who raises the budget knows that the model has room for it.
    maxPromptTokens: budget > MODEL_DEFAULTS.llmBudget ? Infinity : MAX_PROMPT_TOKENS,
    isLocal,
    timeoutMs: llmTimeout ?? (isLocal ? null : REMOTE_MODEL_TIMEOUT_MS),
  };
}
