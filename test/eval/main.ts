import { copyFileSync, mkdirSync, realpathSync, renameSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Command } from "commander";
import { answer } from "./answer.ts";
import { hashOf, readCases, selectCases } from "./cases.ts";
import { evaluate } from "./evaluate.ts";
import { prepareFolders } from "./folders.ts";
import { buildOwnCases } from "./own-cases.ts";
import { buildRuleCases } from "./rules.ts";

interface Flags {
  exchange?: string;
  only?: string;
  rules?: boolean;
  claims: boolean;
  plain: boolean;
  grader: boolean;
}

const program = new Command("npm run eval --")
  .description("Measures review quality: through the API if ANTHROPIC_API_KEY is set, else through files.")
  .argument("[cases]", "a JSON file of labelled changes (default: the project's own set, which is model-labelled)")
  .argument("[clones]", "a folder with a clone of each repository, as OWNER/NAME or NAME")
  .option("--exchange <folder>", "for requests and replies; FOLDER-grading and FOLDER-results are made beside it")
  .option("--rules", "run the project's own rule set, with only the compliance reviewer and the verifier")
  .option("--only <ids>", "the cases to run, separated by commas")
  .option("--no-claims", "do not put the labelled comments to the verifier")
  .option("--no-plain", "do not run the plain pass beside the panel")
  .option("--no-grader", "do not ask whether each thread is worth fixing")
  .action(run);
program
  .command("answer <folders...>")
  .description("check the replies in a role's folder, and run their tool calls")
  .option("--share <i/n>", "only every n-th case, from the i-th, so that n answerers can share a role")
  .option("--as <name>", "the answerer's name, needed for several roles: it gets no change in two of them")
  .action(async (folders, answerer) => console.log(await answer(folders, answerer)));

await program.parseAsync().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});

async function run(file: string | undefined, folder: string | undefined, flags: Flags): Promise<void> {
  if (file && !folder) throw new Error("A cases file needs a folder of clones. Name it after the file.");
  const { rules = false } = flags;
  if (file && rules) throw new Error("--rules has its own cases. Leave out the cases file.");
  const given = file ? readCases(file) : null;
  const exchange = resolve(
    flags.exchange ?? join(".build/eval", file ? basename(file, ".json") : rules ? "rules" : "own"),
  );
  mkdirSync(exchange, { recursive: true });
  const review = realpathSync(exchange);
  const results = `${review}-results`;
  mkdirSync(results, { recursive: true });
  const clones = resolve(folder ?? join(results, "clones"));
  const cases = given ?? (rules ? buildRuleCases(clones) : buildOwnCases(clones));
  const selected = selectCases(cases, flags.only?.match(/[^\s,]+/g) ?? []);
  const { ANTHROPIC_API_KEY, REVIEW_CONFIG, MAX_USD_PER_REVIEW } = process.env;
  const files = { review, grading: `${review}-grading`, toolResults: join(results, "tools") };
  const folders = ANTHROPIC_API_KEY?.trim() ? null : files;
  // In file mode the setup is saved, so it must hold no secret.
  const variables = folders ? { REVIEW_CONFIG, MAX_USD_PER_REVIEW } : process.env;
  const parts = { claims: flags.claims && !rules, plain: flags.plain && !rules, grader: flags.grader && !rules };
  const setup = { cases, clones, variables, folders, rules, ...parts };
  if (folders) prepareFolders(setup, results, keepThisBuild(review));
  if (!file) console.log("The project's own set is model-written and model-labelled.");
  const { text, ok } = await evaluate(selected, setup, results);
  console.log(text);
  if (!ok) process.exitCode = 1;
}

/** Answerers run the build that asked, so that an edit to a prompt does not change the questions under them. */
function keepThisBuild(exchange: string): string {
  const copy = join(import.meta.dirname, `eval-${hashOf(exchange)}.mjs`);
  copyFileSync(import.meta.filename, `${copy}.new`);
  renameSync(`${copy}.new`, copy);
  return copy;
}
