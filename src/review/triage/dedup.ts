import * as z from "zod";
import system from "../../../prompts/panel/dedup.md";
import { type Finding, overlaps, type Spot, sharesCategory } from "../../domain/finding.ts";
import { truncate } from "../../text/strings.ts";
import type { ReviewRequest } from "../input/request.ts";
import { untrusted } from "../prompt/text.ts";

const MIN_FINDINGS_TO_ASK = 4;
const MAX_COMPARED = 200;

const groupsSchema = z.object({ groups: z.array(z.array(z.coerce.string())) });

/**
 * Groups of findings with one root cause, each finding in one at most. `earlier` are those of former reviews that
 * a new one may be repeating. If the call fails nothing is grouped, so that no finding is lost.
 */
export async function sameCauses(fresh: Finding[], earlier: Finding[], request: ReviewRequest): Promise<Finding[][]> {
  const hasClash = (): boolean =>
    fresh.some((a) => fresh.some((b) => (overlaps(a, b) && !sharesCategory(a, b)) || pointsAt(a, b)));
  if (fresh.length < MIN_FINDINGS_TO_ASK && earlier.length === 0 && !hasClash()) return [];
  const compared = [...fresh.slice(0, MAX_COMPARED), ...earlier.slice(0, MAX_COMPARED)];
  const ungrouped = new Map(compared.map((finding, index) => [`f${index + 1}`, finding]));
  const answer = await request.jury.model.ask({
    role: "dedup",
    model: request.workspace.loaded.settings.model,
    effort: "low",
    system,
    shared: [],
    task: untrusted("findings", [...ungrouped].map(([id, finding]) => rowOf(id, finding)).join("\n")),
    schema: groupsSchema,
    tools: [],
    maxTurns: 1,
    maxTokens: 6000,
    deadlineMs: 120_000,
    purse: "verification",
  });
  const take = (id: string): Finding[] => {
    const finding = ungrouped.get(id.trim());
    ungrouped.delete(id.trim());
    return finding ? [finding] : [];
  };
  return (answer.ok ? answer.reply.groups : []).map((ids) => ids.flatMap(take)).filter((group) => group.length > 1);
}

/** Whether the first finding's `also_at` names a line of another reviewer's finding. */
function pointsAt({ alsoAt, sources }: Finding, { path, lines, sources: others }: Finding): boolean {
  const isOnIt = (spot: Spot): boolean =>
    spot.path === path && spot.line !== null && lines !== null && spot.line >= lines.start && spot.line <= lines.end;
  return sources[0] !== others[0] && alsoAt.some(isOnIt);
}

function rowOf(id: string, { title, path, lines, categories, problem, suggestion }: Finding): string {
  const [line, category] = [lines?.start, categories[0]];
  return JSON.stringify({
    id,
    title,
    path,
    line,
    category,
    problem: truncate(problem, 600),
    fix: truncate(suggestion, 300),
  });
}
