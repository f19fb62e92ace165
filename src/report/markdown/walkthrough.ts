import type { WalkthroughGroup } from "../../domain/result.ts";
import { count } from "../../text/strings.ts";
import { line } from "../safe-text/text.ts";
import { blocks, bullets, dotted, folded, type SectionInput, section, some, titled } from "./layout.ts";
import { spotLink } from "./links.ts";

/** A walkthrough with more groups or files than this is folded. */
const UNFOLDED = { groups: 5, paths: 15 };
const MAX_PATHS = 30;

/** The places that need a person's judgement, and the change in reading order. */
export function walkthrough(input: SectionInput): string {
  const { result, page, limits } = input;
  const groups = result.walkthrough ?? [];
  const places = (result.attention ?? []).map((spot) =>
    dotted(spotLink(spot, result, page), line(spot.text, limits.text)),
  );
  const steps = some(groups, limits.items, (group) => step(group, input));
  const order = steps.map((text, index) => `${index + 1}. ${text}`).join("\n");
  const files = groups.flatMap(({ paths }) => paths).length;
  const isLong = groups.length > UNFOLDED.groups || files > UNFOLDED.paths;
  return section(
    "Walkthrough",
    blocks(
      isLong ? folded(`Reading order: ${count(groups.length, "step")}, ${count(files, "file")}`, order) : order,
      titled("Needs your judgement", bullets(places)),
    ),
  );
}

function step({ title, text, paths, skim }: WalkthroughGroup, { result, page, limits }: SectionInput): string {
  const links = some(paths, Math.min(limits.items, MAX_PATHS), (path) => spotLink({ path, line: null }, result, page));
  const name = `**${line(title, Math.min(limits.text, 200)) || "Untitled"}**${skim ? " (skim)" : ""}`;
  return dotted(name, line(text, limits.text), links.join(", "));
}
