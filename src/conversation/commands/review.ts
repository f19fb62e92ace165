import { isSecretFile } from "../../change/kinds.ts";
import type { CommentEvent } from "../../platform.ts";
import { blocks } from "../../report/layout.ts";
import { code } from "../../report/text.ts";
import { isWithin } from "../../review/plan/plan.ts";
import type { Options } from "../../review/request.ts";
import type { Result } from "../../review/result.ts";
import { insideRepository } from "../../review/triage/paths.ts";
import { reviewAndPublish } from "../review.ts";
import type { Visit } from "../visit.ts";
import help from "./help.md";
import { reply } from "./replies.ts";

/** Reviews on request, unless the request cannot be met as it is written. */
export async function reviewOnRequest(visit: Visit, comment: CommentEvent, options: Options): Promise<Result | null> {
  const complaint = visit.description.open
    ? await complaintAbout(visit, options)
    : "This merge request is closed. Reopen it to have it reviewed.";
  if (!complaint) return reviewAndPublish(visit, options);
  await reply(visit, comment, complaint);
  return null;
}

async function complaintAbout(visit: Visit, { paths, plan }: Options): Promise<string | null> {
  const [{ head }, change] = await Promise.all([visit.workspace(), visit.change()]);
  const exists = async (path: string): Promise<boolean> => {
    if (insideRepository(path) === null) return false;
    if (change.files.some((file) => isWithin([path], file.path))) return true;
    return (await head.content(path)) !== undefined || (await head.list(path)).paths.length > 0;
  };
  const found = await Promise.all(paths.map(exists));
  const unknown = paths.find((_, index) => !found[index]);
  if (unknown !== undefined)
    return blocks(`${code(unknown, 200)} is neither an option nor a path in this repository.`, help);
  if (!plan || (insideRepository(plan) && !isSecretFile(plan) && (await head.content(plan))?.kind === "text"))
    return null;
  return `The plan ${code(plan, 200)} is not a text file at the head. Commit it, and give its path from the repository's root.`;
}
