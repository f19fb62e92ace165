import { openCheckout } from "../../../platforms/git/index.ts";
import { type Finding, mostSeriousFirst } from "../../domain/finding.ts";
import { isDisputed, isOpen } from "../../domain/lifecycle.ts";
import { UsageError } from "../../node/usage-error.ts";
import { count } from "../../text/strings.ts";
import type { CommandContext } from "../context/context.ts";
import { placeOf } from "../terminal/finding.ts";
import { askAbout, edit } from "./ask.ts";
import { WorkingTree } from "./working-tree.ts";

export interface Fixer {
  checkHead(head: string): void;
  fix(findings: Finding[]): Promise<void>;
}

/** Requires a clean working tree, so that `git diff` shows only the fixes and `git restore` undoes them. */
export async function prepareFix(context: CommandContext): Promise<Fixer> {
  const checkout = await openCheckout(context.shell.cwd);
  const [isClean, checkedOut] = await Promise.all([checkout.isClean(), checkout.head()]);
  if (!isClean) {
    throw new UsageError(
      "--fix needs a clean working tree. Commit your changes, or run git stash --include-untracked.",
    );
  }
  return {
    checkHead(head) {
      if (head === checkedOut) return;
      throw new UsageError(`--fix edits the working tree, which is not at ${head.slice(0, 8)}. Check that out first.`);
    },
    fix: (findings) => fix(findings.filter(isOpen).sort(mostSeriousFirst), new WorkingTree(checkout.root), context),
  };
}

async function fix(findings: Finding[], tree: WorkingTree, context: CommandContext): Promise<void> {
  const { shell, err } = context;
  if (findings.length === 0) return;
  const apply = async (finding: Finding): Promise<void> => {
    const refusal = await tree.apply(finding);
    const sign = refusal ? err.paint("yellow", "Not fixed") : err.paint("green", "Fixed");
    err.print(`${sign} ${err.cleanLine(`${placeOf(finding)}: ${refusal ?? finding.title}`)}`);
  };
  err.print();
  for (const finding of findings.filter(isSafeToApply)) await apply(finding);
  const toEdit: [Finding, string][] = [];
  const canAsk = shell.stdin.isTTY && shell.stderr.isTTY;
  for (const finding of canAsk ? findings.filter((one) => !isSafeToApply(one)) : []) {
    const file = await tree.fileOf(finding);
    const choice = await askAbout(finding, file !== null, context);
    if (choice === "stop") break;
    if (choice === "apply") await apply(finding);
    if (choice === "edit" && file) toEdit.push([finding, file]);
  }
  // From the bottom up, so that one edit does not move the next.
  for (const [finding, file] of toEdit.sort(([a], [b]) => tree.lineOf(b) - tree.lineOf(a))) {
    if (!edit(file, tree.lineOf(finding), context)) err.say("The editor failed. Set EDITOR to one that runs here.");
  }
  const next = tree.applied.length > 0 ? " Nothing is staged: read git diff, and run the tests." : "";
  err.say(`Applied a fix for ${tree.applied.length} of ${count(findings.length, "finding")}.${next}`);
}

/** The replacement of a disputed or unverified finding is applied only if the user agrees. */
function isSafeToApply(finding: Finding): boolean {
  return finding.replacement !== null && !isDisputed(finding) && finding.verification.outcome !== "unverified";
}
