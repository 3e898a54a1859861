import type { Command } from "commander";
import { wholeNumber } from "./context.ts";

export function addModelFlags(command: Command): Command {
  return command
    .option(
      "--llm-url <url>",
      "an OpenAI-compatible server, such as http://localhost:11434/v1; ITSY_LLM_KEY is its key",
    )
    .option("--llm-model <name>", "the model that writes answers")
    .option("--llm-budget <n>", "the most characters of passages that it is sent (default: 6000)", wholeNumber)
    .option("--llm-timeout <ms>", "how long to wait for each of its tokens (default: 30000)", wholeNumber);
}
