import type { Command } from "commander";
import { messageOf } from "../../base/errors.ts";
import type { VisitorOptions } from "../../engine.ts";
import { examples, withEngine } from "../context.ts";
import { say } from "../terminal.ts";
import { addVisitorFlags } from "../visitor-flags.ts";

export function addMcpCommand(program: Command): void {
  addVisitorFlags(program.command("mcp"))
    .summary("let an AI assistant search and read the pages")
    .description(
      "Run a Model Context Protocol server on stdin and stdout, with the tools search, passages and read. An assistant starts it in a folder of its own, so give --db a whole path.",
    )
    .addHelpText("after", examples(["itsy mcp --db /srv/docs/itsy.db", "as the command in an assistant's settings"]))
    .action(run);
}

async function run(flags: VisitorOptions, command: Command): Promise<void> {
  await withEngine(command, async (engine) => {
    const reader = engine.readerFor(flags);
    // A missing database is reported at once, and not at the first search.
    const overview = await reader.overview();
    const { answerStdin } = await import("../../server/mcp/stdio.ts");
    if (process.stdin.isTTY) say("itsy: waiting for an MCP client's messages on stdin; Ctrl-C stops");
    const { ConfigWatcher } = await import("../../database/config-watcher.ts");
    const watcher = await ConfigWatcher.start(engine.database, {
      onChange: async ({ path }) => say(`itsy: ${path} was reloaded`),
      onError: (error) => say(`itsy: ${messageOf(error)}`),
    });
    await answerStdin(reader, overview, (message) => say(`itsy: ${message}`)).finally(() => watcher.stop());
  });
}
