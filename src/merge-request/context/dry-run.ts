import type { MergeRequest } from "../../ports/platform.ts";
import type { Log } from "./services.ts";

/** Reads as usual, and logs each write in place of making it. */
export function withoutWrites(real: MergeRequest, log: Log): MergeRequest {
  const skip = async (write: string, fields: Record<string, unknown>): Promise<void> =>
    log("dry run: not written", { write, ...fields });
  const visible = (body: string): string => body.slice(body.indexOf("\n") + 1).trim();
  return {
    ...real,
    async post(body, place) {
      await skip(place.kind, { path: place.kind === "inline" ? place.anchor.path : undefined, body: visible(body) });
      return { threadId: "0", commentId: "0" };
    },
    edit: (_, body) => skip("edit", { body: visible(body) }),
    remove: (comment) => skip("remove", { ...comment }),
    setResolved: (threadId, resolved) => skip("resolve", { threadId, resolved }),
    acknowledge: (commentId) => skip("acknowledge", { commentId }),
    setStatus: (_, status) => skip("status", { ...status }),
  };
}
