import { ItsyError } from "../base/errors.ts";
import { counted } from "../base/format.ts";
import { MODEL_DEFAULTS } from "../config/defaults.ts";
import type { ModelOptions } from "../config/option-types.ts";
import { checkText } from "../search/request.ts";
import { CitationChecker } from "./checker.ts";
import { complete, ModelFailure } from "./model.ts";
import { type Model, toModel } from "./options.ts";
import { promptOf, withinBudget } from "./prompt.ts";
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
  { onText, signal }: AskOptions,
): Promise<Answer> {
  const secrets = [model.key ?? "", ...model.url.searchParams.values()];
  let checker = new CitationChecker(passages, secrets);
  const show = (text: string): void => void (text !== "" && !signal?.aborted && onText?.(text));
  const onPiece = (piece: string): void => show(checker.push(piece));
  const onRestart = (): void => {
    checker = new CitationChecker(passages, secrets);
    show("\n\n");
  };
  try {
    await complete(model, promptOf(question, passages), { onText: onPiece, onRestart }, signal);
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    return quoted(passages, error.message);
  }
  show(checker.end());
  const answer = checker.text.trimEnd();
  if (answer === "") return quoted(passages, "the model's answer was empty");
  return { answer, citations: checker.cited, model: model.name, notice: doubtOf(checker), passages };
}

function doubtOf({ cited, invented }: CitationChecker): string | null {
  const doubts = [
    invented > 0 && `the model made up ${counted(invented, "citation")}, now dropped`,
    cited.length === 0 && "the answer cites no passage, so nothing backs it",
  ];
  return doubts.filter(Boolean).join("; ") || null;
}
