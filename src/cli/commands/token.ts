import { existsSync } from "node:fs";
import type { Command } from "commander";
import { ItsyError } from "../../base/errors.ts";
import { parsePrincipals } from "../../config/principals.ts";
import { isCluster } from "../../database/location.ts";
import { openSessionDatabase } from "../../database/sessions.ts";
import { type TokenInfo, TokenStore } from "../../storage/tokens.ts";
import { examples, report, settingsOf } from "../context.ts";
import { safe, say } from "../terminal.ts";

export function addToken(program: Command): void {
  const token = program
    .command("token")
    .description("make, list and revoke the bearer tokens of programs")
    .addHelpText(
      "after",
      examples(
        ["itsy token create payroll --as group:hr", "prints the token, once"],
        ["itsy token revoke payroll", "holds from the next request"],
      ),
    );
  token
    .command("create")
    .description("print a new token, which reads what the given users and groups may")
    .argument("<name>", "what to list and revoke it by")
    .option("--as <reader>", "user:NAME or group:NAME; repeatable", (value, all: string[] = []) => [...all, value])
    .action(create);
  token
    .command("list")
    .description("list the tokens, and whom each reads as")
    .action(async (_, command) =>
      report(command, { tokens: await withTokens(command, (tokens) => tokens.list()) }, describeTokens),
    );
  token
    .command("revoke")
    .description("end a token, on every server")
    .argument("<name>")
    .action(async (name, _, command) => {
      await withTokens(command, (tokens) => tokens.revoke(name));
      await report(command, { revoked: name }, () => `Revoked ${safe(name)}.`);
    });
}

async function create(name: string, flags: { as?: string[] }, command: Command): Promise<void> {
  const principals = [...new Set(parsePrincipals(flags.as ?? [], "--as"))];
  const token = await withTokens(command, (tokens) => tokens.create(name, principals));
  if (principals.length === 0) say("With no --as, this token reads only the pages that have no rule.");
  await report(command, { token }, () => token);
}

function describeTokens({ tokens }: { tokens: TokenInfo[] }): string {
  const width = Math.max(...tokens.map(({ name }) => name.length));
  const lines = tokens.map(({ name, createdAt, principals }) =>
    safe(`${name.padEnd(width)}  ${createdAt.slice(0, 10)}  ${principals.join(", ") || "(no names)"}`),
  );
  return lines.join("\n") || "There are no tokens.";
}

/** It opens no index, so a token can be revoked while OpenSearch is down. */
async function withTokens<Result>(command: Command, work: (tokens: TokenStore) => Promise<Result>): Promise<Result> {
  const { location } = await settingsOf(command);
  if (!isCluster(location.db) && !existsSync(location.db))
    throw new ItsyError("not-found", `there is no database at ${location.db}; name the server's with --db`);
  const db = await openSessionDatabase(location, (path) => {
    throw new ItsyError("database", `${path} cannot be written; run this as the server's user`);
  });
  return work(new TokenStore(db)).finally(() => db.close());
}
