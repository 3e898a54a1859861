import { type Command, Option } from "commander";
import type { Answer, AskOptions, Citation } from "../../answer/types.ts";
import { uncitedPassages } from "../../answer/uncited.ts";
import { MODEL_OPTIONS } from "../../config/options.ts";
import type { VisitorOptions } from "../../engine.ts";
import { examples, interruption, wantsJson, withEngine } from "../context.ts";
import { addFlags } from "../flags.ts";
import { placeOf } from "../hits.ts";
import { print, printJson, safe, say, stylesFor } from "../terminal.ts";
import { addVisitorFlags } from "../visitor-flags.ts";

const MAX_WIDTH = 100;

export function addAsk(program: Command): void {
  const command = program
    .command("ask")
    .summary("answer a question from the pages, with citations")
    .description(
      "Answer a question from the pages. It quotes the passage that answers best, or has a model write from the best few.",
    )
    .argument("<question...>")
    .option("--filter <query>", "take passages only from pages that match this")
    .option("--passages", "also print the next best passages")
    .addOption(new Option("--meaning").hideHelp())
    .option("--no-meaning", "go by words alone, in a database that is embedded")
    .option("--rerank-model <name|folder>", "another cross-encoder to choose the quote, or none");
  addVisitorFlags(command);
  addFlags(command, "How a model answers:", MODEL_OPTIONS)
    .option("--no-llm", "quote, even if the configuration names a model")
    .addHelpText(
      "after",
      examples(
        ['itsy ask "How is green tea brewed?"', "a quote and its section"],
        ['itsy ask "How is green tea brewed?" --passages', "and the next best"],
        ['itsy ask "Why?" --llm-url URL --llm-model NAME', "written by a model"],
      ),
    )
    .action(ask);
}

async function ask(
  words: string[],
  flags: AskOptions & VisitorOptions & { passages?: boolean },
  command: Command,
): Promise<void> {
  const { passages, ...options } = flags;
  const { stdout, stderr } = process;
  const isJson = wantsJson(command);
  // A program could not tell a draft from the answer, so a pipe gets only the outcome.
  const isLive = stdout.isTTY && !isJson;
  let hasQuoted = false;
  let streamed = "";
  const onQuote = (quote: Citation): void => {
    const terminal = isLive ? stdout : stderr;
    if (isJson || !terminal.isTTY) return;
    const waiting = stylesFor(terminal).dim("The model is writing an answer. Ctrl-C stops it.");
    // It has no number, since [1] will be the model's first citation.
    terminal.write(`${passageOf(quote, "  —", terminal)}\n\n${waiting}\n\n`);
    hasQuoted = isLive;
  };
  const onText = (text: string): void => {
    streamed += text;
    stdout.write(safe(text));
  };
  const answer = await withEngine(command, (engine) =>
    engine.ask(words.join(" "), { ...options, onQuote, onText: isLive ? onText : undefined, signal: interruption() }),
  ).finally(() => /[^\n]$/.test(streamed) && print(""));
  if (answer.notice !== null) say(`itsy: ${answer.notice}${answer.model === null ? fallbackNote(hasQuoted) : ""}`);
  if (isJson) return printJson(answer);
  const isShown = hasQuoted && answer.model === null;
  if (!hasQuoted) await print(answer.model === null ? quoteOf(answer) : safe(answer.answer));
  if (!isShown && answer.citations.length > 0)
    await print(`\n${answer.citations.map((citation, i) => sourceOf(citation, `[${i + 1}]`, stdout)).join("\n")}`);
  if (passages)
    for (const [i, passage] of uncitedPassages(answer).entries())
      await print(`\n${passageOf(passage, `[${answer.citations.length + i + 1}]`, stdout)}`);
}

function fallbackNote(hasQuoted: boolean): string {
  return hasQuoted ? ". Go by the quote above." : ". The best passage is quoted instead.";
}

function quoteOf({ answer, citations: [citation] }: Answer): string {
  return citation ? wrapped(citation, process.stdout) : answer;
}

function passageOf(passage: Citation, label: string, stream: NodeJS.WriteStream): string {
  return `${wrapped(passage, stream)}\n\n${sourceOf(passage, label, stream)}`;
}

/** A terminal would break a paragraph inside its words. Code keeps its lines, so that it can be copied. */
function wrapped({ quote, code }: Citation, { isTTY, columns }: NodeJS.WriteStream): string {
  if (!isTTY) return safe(quote);
  const isCode = (at: number): boolean => code.some(([start, end]) => start <= at && at < end);
  const width = Math.min(columns || 80, MAX_WIDTH);
  const longLine = new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, "g");
  return safe(quote.replace(longLine, (whole, line: string, at: number) => (isCode(at) ? whole : `${line}\n`)));
}

function sourceOf({ title, section, url }: Citation, label: string, stream: NodeJS.WriteStream): string {
  const { bold, dim, link } = stylesFor(stream);
  return `${dim(label)} ${bold(safe(title))}${section === null ? "" : ` ${dim("›")} ${safe(section)}`}
    ${link(safe(stream.isTTY ? placeOf(url) : url))}`;
}
