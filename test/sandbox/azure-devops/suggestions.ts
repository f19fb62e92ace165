import { suggestionIn } from "./markdown.ts";
import { openFile, widthOf } from "./positions.ts";
import type { Position, PullRequest, Server, Thread } from "./state.ts";

/** The host replaces exactly the thread's span of characters. */
export function applySuggestion(server: Server, pullRequest: PullRequest, { comments, placement }: Thread): Buffer {
  const suggestion = suggestionIn(comments[0].content);
  if (suggestion === undefined || placement?.anchor.side !== "new" || pullRequest.status !== "active") {
    throw new Error("The thread has no suggestion on the right side of an active pull request");
  }
  const { anchor, commit, start, end } = placement;
  const { lines, save } = openFile(server, pullRequest.iterations.at(-1).head, anchor.path);
  const spanned = (all: string[]) => all.slice(start.line - 1, end.line).join("");
  if (spanned(lines) !== spanned(openFile(server, commit, anchor.path).lines)) {
    throw new Error("The suggestion is outdated");
  }
  const indexOf = ({ line, offset }: Position) =>
    lines.slice(0, line - 1).join("").length + Math.min(offset - 1, widthOf(server, lines[line - 1]));
  const text = lines.join("");
  const own = /\r?\n/.exec(spanned(lines))?.[0] ?? /\r?\n/.exec(text)?.[0] ?? "\n";
  const ending = server.quirks.insertsLineFeeds ? "\n" : own;
  return save(text.slice(0, indexOf(start)) + suggestion.replace(/\r?\n/g, ending) + text.slice(indexOf(end)));
}
