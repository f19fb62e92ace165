import { filesOf, linesOf } from "./git.ts";
import { suggestionIn } from "./markdown.ts";
import type { Discussion, MergeRequest, Server } from "./state.ts";

/**
 * A note loses its CRs, and GitLab restores only the ending of the last line that is replaced. So a replacement of
 * several lines leaves LFs in a CRLF file, and one of line 1 drops a byte order mark.
 */
export function applySuggestion(server: Server, mergeRequest: MergeRequest, { notes, placement }: Discussion): Buffer {
  const suggestion = suggestionIn(notes[0].body);
  const line = Number(placement?.position.new_line);
  if (!suggestion || !line) throw new Error("The thread has no suggestion on an added or unchanged line");
  const { path } = placement.anchor;
  if (path.endsWith(".ipynb") || mergeRequest.state !== "opened") throw new Error("GitLab offers no suggestion here");
  const read = (commit: string) => linesOf(filesOf(server.projects[0].repository, commit, [path]).get(path));
  const [from, to] = [Math.max(0, line - suggestion.above - 1), line + suggestion.below];
  const current = read(mergeRequest.versions[0].head);
  const replaced = read(placement.version.head).slice(from, to).join("");
  if (current.slice(from, to).join("") !== replaced) throw new Error("The suggestion is outdated");
  const replacement = suggestion.text.trim() ? suggestion.text + (/\r?\n$/.exec(replaced)?.[0] ?? "") : "";
  if (replacement === replaced) throw new Error("The suggestion changes nothing");
  return Buffer.from([...current.slice(0, from), replacement, ...current.slice(to)].join(""));
}
