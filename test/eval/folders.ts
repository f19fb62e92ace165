import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import guide from "./answerer.md";
import { writeWhole } from "./exchange.ts";
import type { Setup } from "./run-case.ts";

const POINTER = ".setup";

/** Readies both exchange folders. The setup holds the labels, so it is kept in `results`. */
export function prepareFolders(setup: Setup, results: string, program: string): void {
  const saved = join(results, "setup.json");
  writeWhole(saved, JSON.stringify(setup));
  for (const folder of setup.folders ? [setup.folders.review, setup.folders.grading] : []) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, POINTER), saved);
    writeFileSync(
      join(folder, "README.md"),
      guide.replaceAll("{{folder}}", () => folder),
    );
    const command = `cd ${quoted(folder)} && exec node ${quoted(program)} answer "$@"`;
    writeFileSync(join(folder, "answer"), `#!/bin/sh\n${command}\n`, { mode: 0o755 });
  }
}

/** The setup of the last run that wrote to this exchange folder, if it is one. */
export function setupOf(folder: string): Setup | null {
  const pointer = join(folder, POINTER);
  return existsSync(pointer) ? JSON.parse(readFileSync(readFileSync(pointer, "utf8"), "utf8")) : null;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
