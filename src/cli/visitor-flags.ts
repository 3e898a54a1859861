import { type Command, Option } from "commander";

/** The flags that `VisitorOptions` has. */
export function addVisitorFlags(command: Command, help = "see only what this visitor sees"): Command {
  const add = (name: string, earlier: string[] = []): string[] => [...earlier, name];
  return command
    .option("--as <name>", `${help}, as in user:ann or group:hr; repeatable`, add)
    .addOption(new Option("--file-permissions").hideHelp())
    .option("--no-file-permissions", "with --as, pay no heed to who may read a file on disk");
}
