/** Its message is for anyone who asks. It has none of the server's own words, as servers repeat keys in their errors. */
export class ModelFailure extends Error {}

const NO_QUOTA = "the model's account has no quota or credit left; check its plan and billing";

/** OpenAI names this cause in an error's `code` and `type`, and gives it the status of a rate limit. */
const isOutOfQuota = (body: string): boolean => /"(?:code|type)"\s*:\s*"insufficient_quota"/.test(body);

export function refusalOf({ status, headers }: Response, body: string): ModelFailure {
  if (status === 402 || isOutOfQuota(body)) return new ModelFailure(`${NO_QUOTA} (HTTP ${status})`);
  const wait = Number(headers.get("retry-after"));
  const causes: Record<number, string> = {
    400: "the model's server refused the request (HTTP 400); check --llm-model, or lower --llm-budget",
    401: "the model's server refused the key (HTTP 401); check ITSY_LLM_KEY",
    403: "the model's server refused the key (HTTP 403); check ITSY_LLM_KEY",
    404: "the model was not found (HTTP 404); check --llm-model, and --llm-url, which mostly ends in /v1",
    429: `the model's rate limit is reached (HTTP 429); try again ${wait > 0 ? `in ${Math.ceil(wait)} s` : "later"}`,
  };
  return new ModelFailure(
    causes[status] ?? `the model's server ${status < 400 ? "redirects elsewhere" : "failed"} (HTTP ${status})`,
  );
}

/** For an event in the stream that reports an error. */
export function streamFailureOf(data: string): ModelFailure {
  return new ModelFailure(isOutOfQuota(data) ? NO_QUOTA : "the model's server broke off with an error");
}

/** Null for a `finish_reason` that says that the model came to its own end. Servers have several names for that. */
export function finishFailureOf(reason: string): ModelFailure | null {
  if (/^(?:stop|stop_sequence|eos|eos_token|end_turn)$/i.test(reason)) return null;
  if (reason === "length") return new ModelFailure("the model was cut off at its limit of tokens");
  if (reason === "content_filter") return new ModelFailure("the model was cut off by its content filter");
  return new ModelFailure("the model was cut off by its server before it had finished");
}
