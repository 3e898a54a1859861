import type { Answer, Citation } from "../../answer/types.ts";
import { type Content, type Html, html } from "./html.ts";
import { type Frame, sentence } from "./layout.ts";
import { pageLink } from "./links.ts";
import { linkTo, type SearchState } from "./search-state.ts";

export type Outcome = Answer | { refusal: string };

const FENCED_CODE = /^ *```.*\n([\s\S]*?)\n? *(?:```+ *$|$(?![\s\S]))/m;
const CODE_OR_CITATION = /(`[^`\n]+`|\[\d+\])/;

/** A question that is still being typed is not answered at each keystroke. */
export function answerOffer(frame: Frame, state: SearchState): Html {
  return html`<p class="answer-offer"><a href="${linkTo(frame, state, {})}">Answer this question</a> <span class="quiet">or press Enter</span></p>`;
}

export function answerBox(frame: Frame, state: SearchState, outcome: Outcome): Html {
  return html`<section class="answer" aria-label="Answer" tabindex="-1">${contentOf(frame, state, outcome)}</section>`;
}

function contentOf(frame: Frame, state: SearchState, outcome: Outcome): Content {
  if ("refusal" in outcome) return [problem(outcome.refusal), modelOffer(frame, state)];
  const { answer, citations, model, notice } = outcome;
  if (model !== null)
    return html`<h2 data-announce>Written by ${model}, which can be wrong</h2>${problem(notice)}
<div class="answer-text">${written(frame, outcome)}</div>${sourceList(frame, citations)}`;
  if (citations.length === 0) return html`<p class="quiet" data-announce>${answer}</p>`;
  return html`${problem(notice)}<h2 data-announce>The passage that answers best</h2>
${quoteOf(citations[0])}<p dir="auto">${sourceLink(frame, citations[0])}</p>${modelOffer(frame, state)}`;
}

function problem(message: string | null): Content {
  return message !== null && html`<p class="problem" data-announce>${sentence(message)}</p>`;
}

/** The page's script shows `writing` while the model's words come, and `failure` if they stop. */
function modelOffer(frame: Frame, state: SearchState): Content {
  const { llmModel } = frame.settings.model;
  if (llmModel === undefined) return null;
  return html`<p class="problem failure" hidden>The answer did not arrive. Try again.</p>
<form method="post" action="${linkTo(frame, state, {})}"><button class="ask-model">Write an answer with ${llmModel}</button></form>
<div class="writing"><h2><span class="pulse"></span>${llmModel} is writing</h2><p class="draft" dir="auto"></p></div>`;
}

function sourceLink(frame: Frame, { url, title, type, section }: Citation): Html {
  return html`<a class="source" href="${pageLink(frame, url, type)}">${title}${section !== null && html` <span class="section">${section}</span>`}</a>`;
}

function sourceList(frame: Frame, citations: readonly Citation[]): Content {
  const items = citations.map(
    (citation) =>
      html`<li>${sourceLink(frame, citation)}<details><summary class="source-toggle">What it says</summary>${quoteOf(citation)}</details></li>`,
  );
  return items.length > 0 && html`<ol class="sources" aria-label="Sources">${items}</ol>`;
}

function quoteOf({ quote, code }: Citation): Html {
  const pieces = code.map(([start, end], i) => [
    paragraphsOf(quote.slice(code[i - 1]?.[1] ?? 0, start)),
    html`<pre>${quote.slice(start, end)}</pre>`,
  ]);
  return html`<blockquote class="answer-text">${pieces}${paragraphsOf(quote.slice(code.at(-1)?.[1] ?? 0))}</blockquote>`;
}

function paragraphsOf(text: string, render = (paragraph: string): Content => paragraph): Content {
  return text
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.trim() && html`<p dir="auto">${render(paragraph.trim())}</p>`);
}

/** A model's text is never markup. Only its code is set apart, and only its checked citations become links. */
function written(frame: Frame, { answer, citations }: Answer): Content {
  const inline = (piece: string, i: number): Content => {
    if (i % 2 === 0) return piece;
    if (piece.startsWith("`")) return html`<code>${piece.slice(1, -1)}</code>`;
    const citation = citations[Number(piece.slice(1, -1)) - 1];
    return citation
      ? html`<a class="cite" href="${pageLink(frame, citation.url, citation.type)}" title="${citation.title}">${piece}</a>`
      : piece;
  };
  return answer
    .split(FENCED_CODE)
    .map((text, i) =>
      i % 2 === 1
        ? html`<pre>${text}</pre>`
        : paragraphsOf(text, (paragraph) => paragraph.split(CODE_OR_CITATION).map(inline)),
    );
}
