import type { Finding } from "../../domain/finding.ts";
import type { HostTraits } from "../../ports/platform.ts";
import { makeSafe } from "../safe-text/exit.ts";
import { inert } from "../safe-text/hidden.ts";
import { fenced, line, prose } from "../safe-text/text.ts";
import { headline, impactAndFix, provenance, references, replacementAsCode } from "./finding-text.ts";
import { blocks, type Limits, labelled } from "./layout.ts";
import { type Commits, type Page, READ_ON_NEXT_RUN } from "./links.ts";

// Even if every character needs escaping, these keep a thread far below the smaller host limit of 150,000.
const LIMITS: Limits = { items: 8, findings: 1, text: 2000 };
const MAX_REPLACEMENT_LENGTH = 20_000;

const HOW_TO_DISMISS = "Wrong? Reply with why, or `/review dismiss REASON`. Right, but for later? `/review defer`.";

/** The first comment of a finding's thread. */
export function renderThread(finding: Finding, review: Commits, page: NonNullable<Page>): string {
  return blocks(
    headline(finding, LIMITS),
    prose(finding.problem, LIMITS.text),
    impactAndFix(finding, LIMITS),
    suggestion(finding, page.traits) ?? replacementAsCode(finding, MAX_REPLACEMENT_LENGTH),
    references(finding, review, page, LIMITS),
    labelled("Question", line(finding.question ?? "", LIMITS.text)),
    provenance(finding),
    page.inJob ? `_${HOW_TO_DISMISS} ${READ_ON_NEXT_RUN}_` : `_${HOW_TO_DISMISS}_`,
  );
}

/** Null unless one click would put exactly the replacement in place of exactly the finding's lines. */
function suggestion({ replacement, path, lines }: Finding, traits: HostTraits): string | null {
  if (replacement === null || path === null || lines?.side !== "new") return null;
  const info = traits.suggestionFence(path, lines.end - lines.start + 1);
  if (info === null) return null;
  const block = fenced(replacement, info);
  return block.length <= MAX_REPLACEMENT_LENGTH && makeSafe(inert(block), []) === block ? block : null;
}
