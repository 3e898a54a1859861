import type { Answer, Citation } from "../../answer/types.ts";
import { uncitedPassages } from "../../answer/uncited.ts";
import { counted } from "../../base/format.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import { pageLink, sentence, type ViewContext } from "./layout.ts";
import { linkTo, type SearchState } from "./search-state.ts";

export type AnswerOutcome = Answer | { refusal: string };

const FENCED_CODE = /^ *```.*\n([\s\S]*?)\n? *(?:```+ *$|$(?![\s\S]))/m;
const CODE_OR_CITATION = /(`[^`\n]+`|\[\d+\])/;

/** A question that is still being typed is not answered at each keystroke. */
export function answerOffer(viewContext: ViewContext, state: SearchState): Html {
  return html`<p class="answer-offer"><a href="${linkTo(viewContext, state, {})}">Answer this question</a> <span class="quiet">or press Enter</span></p>`;
}

export function answerBox(viewContext: ViewContext, state: SearchState, outcome: AnswerOutcome): Html {
  return html`<section class="answer" aria-label="Answer" tabindex="-1">${contentOf(viewContext, state, outcome)}</section>`;
}

function contentOf(viewContext: ViewContext, state: SearchState, outcome: AnswerOutcome): HtmlContent {
  if ("refusal" in outcome) return [problem(outcome.refusal), modelOffer(viewContext, state)];
  const { answer, citations, model, notice } = outcome;
  if (model !== null)
    return html`<h2 data-announce>Written by ${model}, which can be wrong</h2>${problem(notice)}
<div class="answer-text">${written(viewContext, outcome)}</div>${sourceList(viewContext, citations)}${otherPassages(viewContext, outcome)}`;
  if (citations.length === 0) return html`<p class="quiet" data-announce>${answer}</p>`;
  return html`${problem(notice)}<h2 data-announce>The passage that answers best</h2>
${quoteOf(citations[0])}<p dir="auto">${sourceLink(viewContext, citations[0])}</p>${otherPassages(viewContext, outcome)}${modelOffer(viewContext, state)}`;
}

function problem(message: string | null): HtmlContent {
  return message !== null && html`<p class="problem" data-announce>${sentence(message)}</p>`;
}

/** The page's script shows `writing` below the quote while the model works, and `failure` if they stop. */
function modelOffer(viewContext: ViewContext, state: SearchState): HtmlContent {
  const { llmModel } = viewContext.settings.model;
  if (llmModel === undefined) return null;
  return html`<p class="problem failure" hidden>The answer did not arrive. Try again.</p>
<form method="post" action="${linkTo(viewContext, state, {})}"><button class="ask-model">Write an answer with ${llmModel}</button></form>
<div class="writing"><h2><span class="pulse"></span>${llmModel} is writing</h2><p class="draft" dir="auto"></p></div>`;
}

function sourceLink(viewContext: ViewContext, { url, title, type, section }: Citation): Html {
  return html`<a class="source" href="${pageLink(viewContext, url, type)}">${title}${section !== null && html` <span class="section">${section}</span>`}</a>`;
}

function sourceList(viewContext: ViewContext, citations: readonly Citation[]): HtmlContent {
  const items = citations.map(
    (citation) =>
      html`<li>${sourceLink(viewContext, citation)}<details><summary class="source-toggle">What it says</summary>${quoteOf(citation)}</details></li>`,
  );
  return items.length > 0 && html`<ol class="sources" aria-label="Sources">${items}</ol>`;
}

function otherPassages(viewContext: ViewContext, answer: Answer): HtmlContent {
  const items = uncitedPassages(answer).map(
    (passage) => html`<li><p dir="auto">${sourceLink(viewContext, passage)}</p>${quoteOf(passage)}</li>`,
  );
  return (
    items.length > 0 &&
    html`<details class="other-passages"><summary class="source-toggle">${counted(items.length, "more passage")}</summary><ul>${items}</ul></details>`
  );
}

function quoteOf({ quote, code }: Citation): Html {
  const pieces = code.map(([start, end], i) => [
    paragraphsOf(quote.slice(code[i - 1]?.[1] ?? 0, start)),
    html`<pre>${quote.slice(start, end)}</pre>`,
  ]);
  return html`<blockquote class="answer-text">${pieces}${paragraphsOf(quote.slice(code.at(-1)?.[1] ?? 0))}</blockquote>`;
}

function paragraphsOf(text: string, render = (paragraph: string): HtmlContent => paragraph): HtmlContent {
  return text
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.trim() && html`<p dir="auto">${render(paragraph.trim())}</p>`);
}

/** A model's text is never markup. Only its code is set apart, and only its checked citations become links. */
function written(viewContext: ViewContext, { answer, citations }: Answer): HtmlContent {
  const inline = (piece: string, i: number): HtmlContent => {
    if (i % 2 === 0) return piece;
    if (piece.startsWith("`")) return html`<code>${piece.slice(1, -1)}</code>`;
    const citation = citations[Number(piece.slice(1, -1)) - 1];
    return citation
      ? html`<a class="cite" href="${pageLink(viewContext, citation.url, citation.type)}" title="${citation.title}">${piece}</a>`
      : piece;
  };
  const prose = (paragraph: string): HtmlContent => paragraph.split(CODE_OR_CITATION).map(inline);
  return answer
    .split(FENCED_CODE)
    .map((text, i) => (i % 2 === 1 ? html`<pre>${text}</pre>` : paragraphsOf(text, prose)));
}
