#!/usr/bin/env node
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "./program.ts";

const { stdin, stdout, stderr, env } = process;
const interruption = new AbortController();
// Only the first signal is caught, so a second one ends the process at once.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort(new Error("Interrupted.")));
// A reader such as `head` may close the pipe early. Ignore that, so that the exit code still reflects the gate.
for (const stream of [stdout, stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const network = { fetch, sleep, signal: interruption.signal };
const shell = { cwd: process.cwd(), home: homedir(), variables: env, stdin, stdout, stderr, network };
const code = await run(process.argv.slice(2), shell);
// Flush first: `process.exit` drops output that a pipe has not read yet.
await Promise.all([stdout, stderr].map((stream) => new Promise((resolve) => stream.write("", resolve))));
process.exit(code);
