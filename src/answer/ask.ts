import { ItsyError } from "../base/errors.ts";
import { counted } from "../base/format.ts";
import { MODEL_DEFAULTS } from "../config/defaults.ts";
import type { ModelOptions } from "../config/option-types.ts";
import { checkText } from "../search/request.ts";
import { AnswerDraft } from "./draft.ts";
import { complete, LanguageModelFailure } from "./model.ts";
import { type Model, toModel } from "./options.ts";
import { promptOf, withinBudget, withinContext } from "./prompt.ts";
import { findPassages } from "./retrieve.ts";
import type { Answer, AnswerCorpus, AskOptions, Citation } from "./types.ts";

const NO_ANSWER = "Nothing in the indexed pages answers that.";

export async function ask(
  corpus: AnswerCorpus,
  question: string,
  options: AskOptions,
  defaults?: ModelOptions,
): Promise<Answer> {
  if (typeof question !== "string" || question.trim() === "")
    throw new ItsyError("usage", 'give a question, such as "How do I make a backup?"');
  const { filter = "" } = options;
  checkText(question, "question");
  checkText(filter, "filter");
  const model = toModel(options, defaults);
  const found = await findPassages(corpus, question, options);
  const passages = withinBudget(found, model?.budget ?? MODEL_DEFAULTS.llmBudget);
  return model === null || passages.length === 0 ? quoted(passages, null) : written(model, question, passages, options);
}

function quoted(passages: Citation[], notice: string | null): Answer {
  return { answer: passages[0]?.quote ?? NO_ANSWER, citations: passages.slice(0, 1), model: null, notice, passages };
}

async function written(
  model: Model,
  question: string,
  passages: Citation[],
  { onQuote, onText, signal }: AskOptions,
): Promise<Answer> {
  onQuote?.(passages[0]);
  const sent = withinContext(question, passages, model.maxPromptTokens);
  const secrets = [model.key ?? "", ...model.url.searchParams.values()];
  const draft = new AnswerDraft(question, sent, secrets, (text) => void (signal?.aborted || onText?.(text)));
  try {
    await complete(model, promptOf(question, sent), draft, signal);
  } catch (error) {
    if (!(error instanceof LanguageModelFailure)) throw error;
    return quoted(passages, error.message);
  }
  const outcome = draft.finish();
  if ("fault" in outcome) return quoted(passages, outcome.fault);
  const { answer, citations, invented } = outcome;
  const notice = invented > 0 ? `the model made up ${counted(invented, "citation")}, now dropped` : null;
  return { answer, citations, model: model.name, notice, passages };
}
