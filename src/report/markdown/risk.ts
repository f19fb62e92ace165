import type { CheckHit, ReviewerRun } from "../../domain/result.ts";
import { count } from "../../text/strings.ts";
import { code, line } from "../safe-text/text.ts";
import {
  blocks,
  bullets,
  dotted,
  folded,
  labelled,
  partlyFolded,
  type SectionInput,
  section,
  some,
  titled,
} from "./layout.ts";
import { spotLink } from "./links.ts";

const CHECK_LABELS: Record<CheckHit["level"], string> = { block: "🚫 Blocker", flag: "⚠️ Flag", note: "Note" };
const MAX_SPOTS_SHOWN = 10;
const UNFOLDED = 5;

/** The part of the risk profile that bears on the decision: blockers, flags and scope drift. */
export function blockersAndFlags(input: SectionInput): string {
  const hits = partlyFolded([...checkItems(input, "block"), ...checkItems(input, "flag")], UNFOLDED);
  return blocks(section("Risk profile", hits), input.result.scopeCheck?.outcome !== "CLEAN" && scope(input));
}

/** The rest of the profile, folded. */
export function riskProfile(input: SectionInput): string {
  const { reviewers, size, criticalPaths, scopeCheck, route } = input.result;
  const { page, limits } = input;
  const dispatched = reviewers.filter(({ state }) => state !== "skipped");
  const returned = dispatched.filter(({ state }) => state === "reported");
  const tally = `Dispatched: ${returned.length} of ${dispatched.length} returned`;
  const paths = some(criticalPaths, limits.items, (path) => spotLink({ path, line: null }, input.result, page));
  const missing = dispatched.filter(({ state }) => state !== "reported");
  const rest = blocks(
    bullets([
      labelled("Reported", some(returned, Math.max(limits.items, 20), ({ id }) => code(id, 60)).join(", ")),
      ...some(missing, Math.max(limits.items, 20), (run) => reviewerState(run, dispatched, limits.text)),
      route.depth !== "SCAN" && `Tests touched: ${size.testFiles === 0 ? "none" : count(size.testFiles, "file")}`,
      paths.length > 0 && `Critical-path files: ${paths.join(", ")}`,
      ...checkItems(input, "note"),
    ]),
    scopeCheck?.outcome === "CLEAN" && scope(input),
  );
  return blocks(folded(dotted("Risk profile", tally), rest || "No reviewer was needed."), notReviewed(input));
}

function reviewerState({ id, state, reason }: ReviewerRun, all: ReviewerRun[], maxLength: number): string {
  const first = all.find((run) => run.reason === reason)?.id ?? id;
  const why = !reason ? "" : first === id ? `. ${line(reason, maxLength)}` : `, like ${code(first, 60)}`;
  if (state === "failed") return `${code(id, 60)}: **did not report**${why}`;
  if (state === "not-run") return `${code(id, 60)}: **did not report** (not run)${why}`;
  return `${code(id, 60)}: ${state}`;
}

function checkItems({ result, page, limits }: SectionInput, level: CheckHit["level"]): string[] {
  const hits = result.checks.filter((hit) => hit.level === level);
  return some(hits, limits.items, ({ id, message, fix, spots }) => {
    const places = some(spots, Math.min(limits.items, MAX_SPOTS_SHOWN), (at) => spotLink(at, result, page));
    const text = line(`${message}${/[.!?]$/.test(message) ? "" : "."} ${fix}`, limits.text);
    return labelled(CHECK_LABELS[level], dotted(code(id), text, places.join(", ")));
  });
}

function scope({ result: { scopeCheck }, limits }: SectionInput): string {
  if (!scopeCheck) return "";
  const { outcome, intent, source, delivered, deviations } = scopeCheck;
  return blocks(
    `**Scope check: ${outcome}**`,
    bullets([
      `Intent, from the ${source}: ${line(intent, limits.text)}`,
      `Delivered: ${line(delivered, limits.text)}`,
      ...some(deviations, limits.items, (deviation) => `Deviation: ${line(deviation, limits.text)}`),
    ]),
  );
}

function notReviewed({ result: { coverage }, limits }: SectionInput): string {
  const skipped = coverage.skipped.toSorted((a, b) => Number(b.gap) - Number(a.gap));
  const skippedItems = some(skipped, limits.items, ({ path, reason, gap }) =>
    dotted(`${code(path, limits.text)}: ${line(reason, limits.text)}`, gap && "**needs a review**"),
  );
  const shortenedItems = some(coverage.shortened, limits.items, (path) => code(path, limits.text));
  const summary = dotted(
    skipped.length > 0 && `Not reviewed: ${count(skipped.length, "file")}`,
    shortenedItems.length > 0 && `Shortened: ${count(coverage.shortened.length, "file")}`,
  );
  return folded(
    summary,
    blocks(bullets(skippedItems), titled("Shown to the reviewers shortened", bullets(shortenedItems))),
  );
}
