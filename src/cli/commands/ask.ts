import type { Command } from "commander";
import type { Answer, AskOptions, Citation } from "../../answer/types.ts";
import { MODEL_OPTIONS } from "../../config/options.ts";
import { examples, interruption, wantsJson, withEngine } from "../context.ts";
import { addFlags } from "../flags.ts";
import { placeOf } from "../hits.ts";
import { print, printJson, safe, say, stylesFor } from "../terminal.ts";

const MAX_WIDTH = 100;

export function addAsk(program: Command): void {
  const command = program
    .command("ask")
    .summary("answer a question from the pages, with citations")
    .description(
      "Answer a question from the pages. It quotes the passage that answers best, or has a model write from the best few.",
    )
    .argument("<question...>")
    .option("--filter <query>", "take passages only from pages that match this");
  addFlags(command, "How a model answers:", MODEL_OPTIONS)
    .option("--no-llm", "quote, even if the configuration names a model")
    .addHelpText(
      "after",
      examples(
        ['itsy ask "How is green tea brewed?"', "a quote and its section"],
        ['itsy ask "Why?" --llm-url URL --llm-model NAME', "written by a model"],
      ),
    )
    .action(ask);
}

async function ask(words: string[], options: AskOptions, command: Command): Promise<void> {
  let streamed = "";
  const write = (text: string): void => {
    streamed += text;
    process.stdout.write(safe(text));
  };
  const onText = wantsJson(command) ? undefined : write;
  const answer = await withEngine(command, (engine) =>
    engine.ask(words.join(" "), { ...options, onText, signal: interruption() }),
  ).finally(() => /[^\n]$/.test(streamed) && print(""));
  const isFallback = answer.notice !== null && answer.model === null;
  if (answer.notice !== null) say(`itsy: ${answer.notice}${isFallback ? ". The best passage is quoted instead." : ""}`);
  if (wantsJson(command)) return printJson(answer);
  if (answer.model === null) await print(`${streamed && "\n"}${safe(wrapped(answer))}`);
  if (answer.citations.length > 0) await print(`\n${sourcesOf(answer)}`);
}

/** A terminal would break a paragraph inside its words. Code keeps its lines, so that it can be copied. */
function wrapped({ answer, citations: [citation] }: Answer): string {
  if (!process.stdout.isTTY) return answer;
  const isCode = (at: number): boolean => citation?.code.some(([start, end]) => start <= at && at < end);
  const width = Math.min(process.stdout.columns || 80, MAX_WIDTH);
  const longLine = new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, "g");
  return answer.replace(longLine, (whole, line: string, at: number) => (isCode(at) ? whole : `${line}\n`));
}

function sourcesOf({ citations }: Answer): string {
  const { bold, dim, link } = stylesFor(process.stdout);
  const linesOf = ({ title, section, url }: Citation, i: number): string =>
    `${dim(`[${i + 1}]`)} ${bold(safe(title))}${section === null ? "" : ` ${dim("›")} ${safe(section)}`}
    ${link(safe(process.stdout.isTTY ? placeOf(url) : url))}`;
  return citations.map(linesOf).join("\n");
}
