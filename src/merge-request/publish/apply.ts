import { type CommentRef, failedWith, type Place } from "../../ports/platform.ts";
import { makeSafe } from "../../report/safe-text/exit.ts";
import type { Visit } from "../context/context.ts";
import { type Marker, writeMarker } from "../state/marker.ts";
import { nameOf, readRecord } from "../state/record.ts";

const ATTEMPTS = 2;
/** Time for a write that the host is still working on to show. */
const SETTLE_MS = 300;

export interface Draft {
  marker: Marker;
  /** The marker as written, if it holds data. */
  firstLine?: string;
  text: string;
}

/** Posts a comment unless one of its name is there. */
export async function ensurePosted(visit: Visit, draft: Draft, place: Place): Promise<CommentRef> {
  return visit.record.comments.get(nameOf(draft.marker)) ?? post(visit, draft, place);
}

/** Edits the plain comment of this name, or posts it if it is missing, deleted or a former account's. */
export async function ensureText(visit: Visit, draft: Draft): Promise<CommentRef> {
  const existing = visit.record.comments.get(nameOf(draft.marker));
  if (existing?.editable) {
    try {
      await visit.mergeRequest.edit(existing, bodyOf(visit, draft));
      return existing;
    } catch (error) {
      if (!failedWith(error, "not-found")) throw error;
    }
  }
  return post(visit, draft, { kind: "comment" });
}

/** After a write whose outcome is unknown, it looks before trying again. */
async function post(visit: Visit, draft: Draft, place: Place): Promise<CommentRef> {
  const { mergeRequest, services } = visit;
  const name = nameOf(draft.marker);
  for (let attempt = 1; ; attempt++) {
    const saved = await mergeRequest.post(bodyOf(visit, draft), place).catch(async (error) => {
      if (!failedWith(error, "uncertain")) throw error;
      await services.network.sleep(SETTLE_MS);
      const found = readRecord(await mergeRequest.conversation(), []).comments.get(name);
      if (!found && attempt === ATTEMPTS) throw error;
      return found;
    });
    if (!saved) continue;
    visit.record.comments.set(name, { ...saved, editable: true });
    return saved;
  }
}

/** The one exit for text. */
function bodyOf({ services }: Visit, { marker, firstLine, text }: Draft): string {
  return makeSafe(`${firstLine ?? writeMarker(marker)}\n\n${text}`, services.deployment.secrets);
}

/** Waits for all, so that no write is still under way when a failed job is taken up again. */
export async function allWrites(writes: Promise<unknown>[]): Promise<void> {
  const failure = (await Promise.allSettled(writes)).find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}
