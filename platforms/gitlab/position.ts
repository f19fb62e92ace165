import type { Anchor, DiffLine, FileChange, Revision } from "../../src/domain/change.ts";

/** Where a thread goes. GitLab attaches it to the last line; the range only highlights the others. */
export async function positionOf(
  anchor: Anchor,
  revision: Revision,
  startSha: string,
  statusOf: () => Promise<FileChange["status"] | undefined>,
) {
  const { path, start, end } = anchor;
  const position = {
    position_type: "text",
    base_sha: revision.base,
    start_sha: startSha,
    head_sha: revision.head,
    old_path: anchor.oldPath,
    new_path: path,
    ...linePair(end),
  };
  if (start.oldLine === end.oldLine && start.newLine === end.newLine) return position;
  const status = end.oldLine === 1 || end.newLine === 1 ? await statusOf() : undefined;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-1", new TextEncoder().encode(path)));
  const pathHash = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const edge = (line: DiffLine) => ({
    // GitLab's counter stays at 0 on a side where the file does not exist.
    line_code: `${pathHash}_${status === "added" ? 0 : line.oldLine}_${status === "deleted" ? 0 : line.newLine}`,
    type: line.kind === "added" ? "new" : "old",
    ...linePair(line),
  });
  return { ...position, line_range: { start: edge(start), end: edge(end) } };
}

/** An unchanged line needs both of its numbers, and a changed line only its own. */
function linePair({ kind, oldLine, newLine }: DiffLine) {
  return { ...(kind !== "added" && { old_line: oldLine }), ...(kind !== "removed" && { new_line: newLine }) };
}
