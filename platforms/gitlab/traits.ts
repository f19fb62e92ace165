import type { HostTraits } from "../../src/ports/platform.ts";
import { encodeSegment } from "../url-segment.ts";

/** GitLab silently shortens a suggestion that reaches further up than this. */
const MAX_LINES_ABOVE = 100;

export const traits: HostTraits = {
  maxCommentLength: 1_000_000,
  lengthUnit: "bytes",
  statusByDefault: false,
  suggestionFence: (path, lineCount) =>
    /\.ipynb$/i.test(path) || lineCount - 1 > MAX_LINES_ABOVE ? null : `suggestion:-${lineCount - 1}+0`,
  mentionsOf: ({ name }) => [`@${name}`],
  fileUrl: (repositoryUrl, commit, path, line) =>
    `${repositoryUrl}/-/blob/${commit}/${path.split("/").map(encodeSegment).join("/")}${line ? `#L${line}` : ""}`,
  commentUrl: (mergeRequestUrl, { commentId }) => `${mergeRequestUrl}#note_${commentId}`,
};
