import { settingsSchema } from "../../../src/config/settings.ts";
import { contentOf } from "../../../src/domain/content.ts";
import { diffContents } from "../../../src/domain/hunks.ts";
import { CommitView } from "../../../src/ports/commit-view.ts";
import { runChecks } from "../../../src/review/checks/index.ts";
import { selectFiles } from "../../../src/review/plan/selection.ts";

export const lines = (count, make = (index) => `const value${index} = compute(${index});`) =>
  `${Array.from({ length: count }, (_, index) => make(index)).join("\n")}\n`;

const content = (text) => (typeof text === "string" ? contentOf(text) : null);

/** `edits` maps a path to its new text, to null for a deletion, or to `{ from, text }` for a rename. */
export function applyEdits(before, edits) {
  const after = { ...before };
  const files = Object.entries(edits).map(([path, edit]) => {
    const oldPath = edit?.from ?? path;
    const text = edit?.from ? (edit.text ?? before[oldPath]) : edit;
    delete after[oldPath];
    if (text !== null) after[path] = text;
    const status = edit?.from ? "renamed" : text === null ? "deleted" : path in before ? "modified" : "added";
    return { path, oldPath, status, ...diffContents(content(before[oldPath]), content(text)) };
  });
  return { after, files };
}

export function scenario(before, edits, { settings = {}, listed = null } = {}) {
  const { after, files } = applyEdits(before, edits);
  const reads = [];
  const repository = {
    async readFiles(commit, paths) {
      reads.push([...paths]);
      const tree = commit === "head" ? after : before;
      return new Map(paths.filter((path) => path in tree).map((path) => [path, content(tree[path])]));
    },
    async listFiles(_, folder) {
      if (folder) return { paths: Object.keys(before).filter((path) => path.startsWith(`${folder}/`)), partial: false };
      return { paths: listed ?? Object.keys(before), partial: listed !== null };
    },
  };
  const [head, base, target] = ["head", "base", "target"].map((commit) => new CommitView(repository, commit));
  return { files, settings: settingsSchema.parse(settings), head, base, target, reads };
}

export async function hitsOf(input) {
  const selection = await selectFiles(input);
  return runChecks({ ...input, reviewed: selection.files.map(({ file }) => file) });
}

/** The levels at which one check fires, such as "block", "block flag" or "". */
export async function levelsOf(id, ...change) {
  const hits = await hitsOf(scenario(...change));
  return hits.flatMap((hit) => (hit.id === id ? hit.level : [])).join(" ");
}
