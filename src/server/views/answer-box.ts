import type { Answer, Citation } from "../../answer/types.ts";
import { uncitedPassages } from "../../answer/uncited.ts";
import type { MessageKey } from "../../messages/table.ts";
import { sectionLabel } from "./hits.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import type { ViewContext } from "./layout.ts";
import { pageLink, pingOf } from "./links.ts";
import { modelText } from "./model-text.ts";
import { linkTo, type SearchState } from "./search-state.ts";

export type AnswerOutcome = Answer | { refusal: string };

/** A question that is still being typed is not answered at each keystroke. */
export function answerOffer(viewContext: ViewContext, state: SearchState): Html {
  const { wording } = viewContext;
  return html`<p class="answer-offer"><a href="${linkTo(viewContext, state, {})}">${wording.say("answer-question")}</a> <span class="quiet">${wording.say("or-press-enter")}</span></p>`;
}

export function answerBox(viewContext: ViewContext, state: SearchState, outcome: AnswerOutcome): Html {
  const isWritten = "model" in outcome && outcome.model !== null;
  return html`<section class="answer" aria-label="${viewContext.wording.text("answer")}" tabindex="-1"${isWritten && html` data-written`}>${contentOf(viewContext, state, outcome)}</section>`;
}

function contentOf(viewContext: ViewContext, state: SearchState, outcome: AnswerOutcome): HtmlContent {
  const { wording } = viewContext;
  const problem = (key: MessageKey, message: string | null): HtmlContent =>
    message !== null && html`<p class="problem" data-announce>${wording.explain(key, message)}</p>`;
  if ("refusal" in outcome) return [problem("question-refused", outcome.refusal), modelOffer(viewContext, state)];
  const { answer, citations, model, notice } = outcome;
  if (model !== null)
    return html`<h2 data-announce>${wording.say("written-by", { model: html`<bdi>${model}</bdi>` })}</h2>${problem("citations-dropped", notice)}
<div class="answer-text prose">${modelText(viewContext, answer, citations)}</div>${sourceList(viewContext, citations)}${otherPassages(viewContext, outcome)}`;
  if (citations.length === 0) return html`<p class="quiet" data-announce>${wording.say("no-answer")}</p>`;
  return html`${problem("model-failed", notice)}<h2 data-announce>${wording.say("best-passage")}</h2>
${quoteOf(citations[0])}<p dir="auto">${sourceLink(viewContext, citations[0])}</p>${otherPassages(viewContext, outcome)}${modelOffer(viewContext, state)}`;
}

/** The page's script shows `writing` below the quote while the model works, and `failure` if they stop. */
function modelOffer(viewContext: ViewContext, state: SearchState): HtmlContent {
  const { wording, settings } = viewContext;
  if (settings.model.llmModel === undefined) return null;
  const model = html`<bdi>${settings.model.llmModel}</bdi>`;
  return html`<p class="problem failure" hidden>${wording.say("answer-lost")}</p>
<form method="post" action="${linkTo(viewContext, state, {})}"><button class="ask-model">${wording.say("ask-model", { model })}</button></form>
<div class="writing"><h2><span class="pulse"></span>${wording.say("model-writing", { model })}</h2><div class="draft prose"></div></div>`;
}

function sourceLink(viewContext: ViewContext, { url, title, type, section }: Citation): Html {
  return html`<a class="source" href="${pageLink(viewContext, url, type)}"${pingOf(viewContext, url, type)}>${title}${section !== null && sectionLabel(viewContext, type, { title: section, url })}</a>`;
}

function sourceList(viewContext: ViewContext, citations: readonly Citation[]): HtmlContent {
  const { wording } = viewContext;
  const items = citations.map(
    (citation) =>
      html`<li><bdi>${sourceLink(viewContext, citation)}</bdi><details><summary class="source-toggle">${wording.say("what-it-says")}</summary>${quoteOf(citation)}</details></li>`,
  );
  return items.length > 0 && html`<ol class="sources" aria-label="${wording.text("sources")}">${items}</ol>`;
}

function otherPassages(viewContext: ViewContext, answer: Answer): HtmlContent {
  const items = uncitedPassages(answer).map(
    (passage) => html`<li><p dir="auto">${sourceLink(viewContext, passage)}</p>${quoteOf(passage)}</li>`,
  );
  return (
    items.length > 0 &&
    html`<details class="other-passages"><summary class="source-toggle">${viewContext.wording.say("more-passages", { count: items.length })}</summary><ul>${items}</ul></details>`
  );
}

function quoteOf({ quote, code }: Citation): Html {
  const pieces = code.map(([start, end], i) => [
    paragraphsOf(quote.slice(code[i - 1]?.[1] ?? 0, start)),
    html`<pre dir="ltr">${quote.slice(start, end)}</pre>`,
  ]);
  return html`<blockquote class="answer-text">${pieces}${paragraphsOf(quote.slice(code.at(-1)?.[1] ?? 0))}</blockquote>`;
}

function paragraphsOf(text: string): HtmlContent {
  return text.split(/\n\s*\n/).map((paragraph) => paragraph.trim() && html`<p dir="auto">${paragraph.trim()}</p>`);
}
