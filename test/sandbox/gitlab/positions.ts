import { diffOf, filesOf, type GitDiff, linesOf } from "./git.ts";
import { type Call, Refusal } from "./http.ts";
import { type Discussion, sha1 } from "./state.ts";

type Fields = Record<string, unknown>;

/** A line that can take a thread. `counters` is the tail of its line code. */
interface Row {
  old: number | null;
  new: number | null;
  counters: string;
}

const EDGE_KEYS = ["line_code", "type", "old_line", "new_line"];

function badNote(detail: string): Refusal {
  return new Refusal(400, `400 Bad request - Note {${detail}}`);
}

/** Where GitLab would put a thread with this position. Refuses what it refuses. */
export function place({ server, project, mergeRequest }: Call, position: Fields): Discussion["placement"] {
  for (const key of ["base_sha", "start_sha", "head_sha", "position_type"]) {
    if (!position[key]) throw new Refusal(400, { error: `position[${key}] is missing` });
  }
  const edges = Object.values(position.line_range ?? {});
  if (server.quirks.refusesLineRanges && edges.some((edge) => "old_line" in edge || "new_line" in edge)) {
    throw badNote(':position=>["must be a valid json schema"]');
  }
  const version = mergeRequest.versions.find(
    ({ base, start, head }) => base === position.base_sha && start === position.start_sha && head === position.head_sha,
  );
  if (!version) {
    server.violations.push("orphaned anchor: its commits are not those of one diff version");
    throw badNote(':position=>["is invalid"]');
  }
  const diff = diffOf(project.repository, version.base, version.head).find(
    ({ oldPath, newPath }) => oldPath === position.old_path && newPath === position.new_path,
  );
  const read = (commit: string, path: string) => linesOf(filesOf(project.repository, commit, [path]).get(path));
  const lines = diff && { old: read(version.base, diff.oldPath), new: read(version.head, diff.newPath) };
  const rows = diff ? rowsOf(diff, lines.new.length) : [];
  const last = rowAt(rows, position);
  if (!last) throw badNote(`:line_code=>["can't be blank", "must be a valid line code"]`);
  const first = position.line_range ? rangeStart(position, rows, last, server.violations) : last;
  const side = first.new !== null && last.new !== null ? "new" : "old";
  const [start, end] = [first[side] ?? last[side], last[side] ?? first[side]];
  const text = lines[side].slice(start - 1, end).map((line) => line.replace(/\r?\n$/, ""));
  if (start === 1) text[0] = text[0].replace(/^\uFEFF/, "");
  return { version, position, anchor: { path: diff.newPath, side, start, end, text } };
}

/** GitLab checks only a range's shape, and then highlights the wrong lines or none. */
function rangeStart(position: Fields, rows: Row[], last: Row, violations: string[]): Row {
  const { start, end, ...rest } = position.line_range as Record<string, Fields>;
  const keys = [start, end].flatMap((edge) => Object.keys(edge ?? { missing: true }));
  if (Object.keys(rest).length > 0 || keys.some((key) => !EDGE_KEYS.includes(key))) {
    throw badNote(':position=>["must be a valid json schema"]');
  }
  const isTrue = (edge: Fields, row?: Row) =>
    row &&
    edge.line_code === `${sha1(String(position.new_path))}_${row.counters}` &&
    edge.type === (row.old === null ? "new" : "old");
  const first = rowAt(rows, start);
  if (isTrue(start, first) && isTrue(end, last) && rows.indexOf(first) <= rows.indexOf(last)) return first;
  violations.push(`orphaned anchor: a wrong line range in ${position.new_path}`);
  return last;
}

function rowAt(rows: Row[], { old_line, new_line }: Fields): Row | undefined {
  const [old, now] = [old_line, new_line].map((line) => (line == null || line === "" ? null : Number(line)));
  if (old === null && now === null) throw badNote(':position=>["is incomplete"]');
  return rows.find((row) => row.old === old && row.new === now);
}

/** The diff's lines with the unchanged ones between its hunks, which GitLab unfolds on demand. */
function rowsOf({ patch }: GitDiff, newLength: number): Row[] {
  if (!patch.startsWith("@@")) return [];
  const rows: Row[] = [];
  let [old, now] = [1, 1];
  const add = (hasOld: boolean, hasNew: boolean) =>
    rows.push({ counters: `${old}_${now}`, old: hasOld ? old++ : null, new: hasNew ? now++ : null });
  for (const line of patch.split("\n")) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (header) {
      while (now > 0 && now < Number(header[2])) add(true, true);
      [old, now] = [Number(header[1]), Number(header[2])];
    } else if (/^[-+ ]/.test(line)) add(line[0] !== "+", line[0] !== "-");
  }
  while (now > 0 && now <= newLength) add(true, true);
  return rows;
}
