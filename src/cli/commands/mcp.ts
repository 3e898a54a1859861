import type { Command } from "commander";
import { examples, withEngine } from "../context.ts";
import { say } from "../terminal.ts";

export function addMcpCommand(program: Command): void {
  program
    .command("mcp")
    .summary("let an AI assistant search and read the pages")
    .description(
      "Run a Model Context Protocol server on stdin and stdout, with the tools search, passages and read. An assistant starts it in a folder of its own, so give --db a whole path.",
    )
    .addHelpText("after", examples(["itsy mcp --db /srv/docs/itsy.db", "as the command in an assistant's settings"]))
    .action(run);
}

async function run(_: unknown, command: Command): Promise<void> {
  await withEngine(command, async (engine) => {
    // A missing database is reported at once, and not at the first search.
    const overview = await engine.reader.overview();
    const { answerStdin } = await import("../../server/mcp/stdio.ts");
    if (process.stdin.isTTY) say("itsy: waiting for an MCP client's messages on stdin; Ctrl-C stops");
    await answerStdin(engine.reader, overview, (message) => say(`itsy: ${message}`));
  });
}
