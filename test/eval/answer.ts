import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { paragraphs } from "../../src/review/prompt/text.ts";
import { opaqueName } from "./cases.ts";
import { replyFileOf, requestsIn, requestsOfRole } from "./exchange.ts";
import { setupOf } from "./folders.ts";
import { runCase } from "./run-case.ts";

/** An agent's shell cuts longer output. */
const MAX_PRINTED = 20_000;

/** Takes in the new replies in one role's folder. What it returns tells nothing of labels or of other roles. */
export async function answer(given: string): Promise<string> {
  const folder = existsSync(given) ? realpathSync(given) : null;
  const setup = folder && setupOf(dirname(folder));
  if (!folder || !setup) throw new Error(`${given} is not a role's folder. Name one that is in an exchange folder.`);
  const focus = { root: dirname(folder), role: decodeURIComponent(basename(folder)) };
  const before = requestsOfRole(folder);
  const problems: string[] = [];
  for (const one of setup.cases) {
    if (!requestsIn(join(folder, opaqueName(one))).some((file) => existsSync(replyFileOf(file)))) continue;
    const { waiting } = await runCase(one, setup, focus);
    for (const { file, role, problem } of waiting) {
      if (problem && role === focus.role) problems.push(`Correct ${replyFileOf(file)}: ${problem}`);
    }
  }
  const waiting = requestsOfRole(folder);
  if (waiting.length === 0) return "Nothing waits. You are done.";
  const printed = fitting(waiting.filter((file) => !before.includes(file)));
  const rows = waiting.map((file) => `${file} (${printed.includes(file) ? "above" : `${statSync(file).size} bytes`})`);
  return paragraphs(
    ...printed.map((file) => `===== ${file}\n${readFileSync(file, "utf8")}`),
    ...problems,
    [`===== Waiting: ${waiting.length}`, ...rows].join("\n"),
  );
}

function fitting(files: string[]): string[] {
  let room = MAX_PRINTED;
  return files.filter((file) => {
    const { size } = statSync(file);
    if (size > room) return false;
    room -= size;
    return true;
  });
}
