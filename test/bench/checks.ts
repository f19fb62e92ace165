// Runs file selection and the checks over changes that maintainers merged, and prints each block.
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { openCheckout } from "../../platforms/git/index.ts";
import { settingsSchema } from "../../src/config/settings.ts";
import { CommitView } from "../../src/ports/commit-view.ts";
import { runChecks } from "../../src/review/checks/index.ts";
import { selectFiles } from "../../src/review/plan/selection.ts";

const { values: options, positionals: clones } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "100" },
    skip: { type: "string", default: "0" },
    flags: { type: "boolean", default: false },
  },
});

if (clones.length === 0 || !/^[1-9]\d*$/.test(options.count) || !/^\d+$/.test(options.skip)) {
  console.error("Usage: node test/run.mjs test/bench/checks.ts [--count N] [--skip N] [--flags] CLONE...");
  process.exit(2);
}

function mergedChanges(clone) {
  const range = [`--max-count=${options.count}`, `--skip=${options.skip}`];
  const log = execFileSync("git", ["-C", clone, "log", "--first-parent", "--format=%H%x09%P%x09%s", ...range]);
  return String(log)
    .trim()
    .split("\n")
    .map((line) => line.split("\t"))
    .filter(([, parents]) => parents)
    .map(([head, parents, subject]) => ({ head, base: parents.split(" ")[0], subject }));
}

async function hitsOf(checkout, revision) {
  const settings = settingsSchema.parse({});
  const { repository, change } = await checkout.load({ kind: "range", base: revision.base, head: revision.head });
  const { files } = change;
  const [base, head] = [revision.base, revision.head].map((commit) => new CommitView(repository, commit));
  const selection = await selectFiles({ files, settings, target: base });
  const reviewed = selection.files.map(({ file }) => file);
  return [...selection.flags, ...(await runChecks({ files, reviewed, settings, head, base, target: base }))];
}

function summary(results) {
  const share = (count) => `${count} (${((100 * count) / Math.max(1, results.length)).toFixed(1)}%)`;
  const having = (level) => share(results.filter((hits) => hits.some((hit) => hit.level === level)).length);
  const kinds = results.flat().map(({ id, level }) => `${level} ${id}`);
  const counts = [...new Set(kinds)].sort().map((kind) => `${kind} ${kinds.filter((other) => other === kind).length}`);
  return `${results.length} changes, ${having("block")} blocked, ${having("flag")} flagged; ${counts.join(", ")}`;
}

const all = [];
for (const clone of clones) {
  const changes = mergedChanges(clone);
  const checkout = await openCheckout(clone);
  const results = [];
  console.log(`\n${clone} ${changes.at(-1)?.base.slice(0, 8)}..${changes[0]?.head.slice(0, 8)}`);
  for (const change of changes) {
    const hits = await hitsOf(checkout, change).catch((error) => {
      console.log(`  left out ${change.head.slice(0, 8)}: ${error.message.split("\n")[0]}`);
    });
    if (!hits) continue;
    results.push(hits);
    for (const { id, level, message, spots } of hits.filter((hit) => options.flags || hit.level === "block")) {
      const paths = [...new Set(spots.map((spot) => spot.path))].slice(0, 3).join(" ");
      console.log(`  ${level} ${id} ${change.head.slice(0, 8)} "${change.subject.slice(0, 60)}": ${message}: ${paths}`);
    }
  }
  console.log(`  ${summary(results)}`);
  all.push(...results);
}
console.log(`\nAll: ${summary(all)}`);
