// The words of a command in `convert`. No shell reads it, so only quotes have a meaning.

const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;
const SHELL_OPERATOR = /[|<>;&]/;

/** The program and its arguments. */
export function wordsOfCommand(command: string): string[] {
  return (command.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
}

/** Whether it names a program, closes its quotes, and has nothing that only a shell would understand. */
export function isPlainCommand(command: string): boolean {
  const [program] = wordsOfCommand(command);
  const unquoted = command.replace(QUOTED, "");
  return (
    Boolean(program) &&
    !program.includes("{}") &&
    !/["']/.test(unquoted) &&
    !SHELL_OPERATOR.test(unquoted) &&
    !command.includes("\0")
  );
}
