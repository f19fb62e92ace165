import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { CommandContext } from "./context/context.ts";
import { EXIT } from "./context/exit.ts";

interface ServeFlags {
  host: string;
  port: number;
  data: string;
}

export function withServeOptions(command: Command): Command {
  return command
    .option("--host <address>", "listen on this address; 0.0.0.0 is all of them", parseText, "127.0.0.1")
    .option("--port <number>", "listen on this port; 0 is any free one", parsePort, 8787)
    .option("--data <folder>", "keep the SQLite file in this folder", parseText, "mergejury-data");
}

export async function serve({ deployment, shell }: CommandContext, { host, port, data }: ServeFlags): Promise<number> {
  // Loaded here, so that the other commands work without SQLite's binary.
  const { runServer } = await import("../node/server/server.ts");
  const writeLine = (line: string): void => void shell.stdout.write(`${line}\n`);
  await runServer({ host, port, data: resolve(shell.cwd, data), deployment, network: shell.network, writeLine });
  return EXIT.ok;
}

/** An empty value is usually a variable that is not set. As a host, it would mean every address. */
function parseText(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError("It is empty.");
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 65535.");
}
