import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { paragraphs } from "../../src/review/prompt/text.ts";
import { type Case, opaqueName } from "./cases.ts";
import { foldersIn, replyFileOf, requestsIn } from "./exchange.ts";
import { setupOf } from "./folders.ts";
import { runCase, type Setup } from "./run-case.ts";

/** An agent's shell cuts longer output. */
const MAX_PRINTED = 20_000;
/** In a case's folder, the name of the answerer that has taken it. */
const HOLDER = ".holder";

export interface Answerer {
  /** As `1/3`: every third case, from the first. */
  share?: string;
  /** The answerer's name. It gets no change in two roles, and nothing that another name has taken. */
  as?: string;
}

/** One role's conversations on one case. */
interface Work {
  one: Case;
  setup: Setup;
  root: string;
  role: string;
  folder: string;
}

/** Takes in the new replies in these roles' folders. What it returns tells nothing of labels or of other roles. */
export async function answer(roles: string[], { share = "1/1", as: name }: Answerer = {}): Promise<string> {
  if (roles.length > 1 && !name) throw new Error("An answerer with several roles needs a name. Add --as NAME.");
  const open = roles.flatMap((role) => workIn(role, share)).filter(({ folder }) => requestsIn(folder).length > 0);
  const mine = open.filter((work) => !name || take(work, name));
  const requests = (): string[] => mine.flatMap(({ folder }) => requestsIn(folder));
  const before = requests();
  const problems: string[] = [];
  for (const { one, setup, root, role, folder } of mine) {
    if (!requestsIn(folder).some((file) => existsSync(replyFileOf(file)))) continue;
    const { waiting } = await runCase(one, setup, { root, role }).catch((error) => {
      problems.push(`${folder} could not be run. Go on with the others, and report this: ${error.message}`);
      return { waiting: [] };
    });
    for (const { file, problem } of waiting) {
      if (problem && dirname(file) === folder) problems.push(`Correct ${replyFileOf(file)}: ${problem}`);
    }
  }
  const waiting = requests();
  const left = name ? open.filter((work) => holderOf(work.folder) === null).length : 0;
  if (waiting.length === 0) {
    return paragraphs("Nothing waits. You are done.", left > 0 && `Cases that need another answerer: ${left}.`);
  }
  const printed = fitting(waiting.filter((file) => !before.includes(file)));
  const rows = waiting.map((file) => `${file} (${printed.includes(file) ? "above" : `${statSync(file).size} bytes`})`);
  return paragraphs(
    ...printed.map((file) => `===== ${file}\n${readFileSync(file, "utf8")}`),
    ...problems,
    [`===== Waiting: ${waiting.length}`, ...rows].join("\n"),
  );
}

function workIn(given: string, share: string): Work[] {
  const [, part = 0, parts = 0] = /^(\d+)\/(\d+)$/.exec(share)?.map(Number) ?? [];
  if (part < 1 || part > parts) throw new Error(`--share ${share} is not a share. Write it as 1/3, 2/3 or 3/3.`);
  const folder = existsSync(given) ? realpathSync(given) : null;
  const setup = folder && setupOf(dirname(folder));
  if (!folder || !setup) throw new Error(`${given} is not a role's folder. Name one that is in an exchange folder.`);
  const [root, role] = [dirname(folder), decodeURIComponent(basename(folder))];
  return setup.cases
    .filter((_, index) => index % parts === part - 1)
    .map((one) => ({ one, setup, root, role, folder: join(folder, opaqueName(one)) }));
}

/** Whether the work is this answerer's, now or from before. */
function take({ one, setup, folder }: Work, name: string): boolean {
  const roots = setup.folders ? [setup.folders.review, setup.folders.grading] : [];
  const sameChange = roots.flatMap((root) => foldersIn(root).map((role) => join(root, role, opaqueName(one))));
  try {
    if (!sameChange.some((other) => holderOf(other) === name))
      writeFileSync(join(folder, HOLDER), name, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return holderOf(folder) === name;
}

function holderOf(folder: string): string | null {
  return existsSync(join(folder, HOLDER)) ? readFileSync(join(folder, HOLDER), "utf8") : null;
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
