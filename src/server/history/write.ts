import type { Sql } from "../../ports/sql.ts";
import { shortId } from "../../text/hash.ts";
import { type Entry, type FindingEntry, listOf, type State, tally } from "./entries.ts";
import type { HistoryRecord, MergeRequestName, StateRecord, TokenRecord } from "./records.ts";
import { insertAll } from "./rows.ts";
import { dayOf, TotalsChange } from "./totals.ts";

type EntryRecord = Exclude<HistoryRecord, TokenRecord | StateRecord>;

interface Stored {
  id: string;
  project: string;
  firstAt: number;
  at: number;
  entry: Entry;
}

interface MergeRequestRow extends Required<MergeRequestName> {
  id: number;
  state: State;
  state_at: number;
  at: number;
}

type Version = [MergeRequestRow, entries: Map<string, Stored>];

const UNNAMED = { project: "", title: "", url: "", state: "open", state_at: 0, at: 0 } as const;
const MAX_PILOT_LENGTH = 100_000;

/** The wordings of the rules that a write names. Each is stored under its own key, and the latest also under the id. */
class Wordings {
  readonly #keys = new Map<string, string>();
  readonly #rows = new Map<string, [key: string, text: string, at: number]>();

  /** Gives the wording's key. */
  add({ id, text }: { id: string; text: string }, at: number): string {
    const key = this.#keys.get(text) ?? `#${shortId(text)}`;
    this.#keys.set(text, key);
    for (const name of [id, key])
      if (text && at > (this.#rows.get(name)?.[2] ?? 0)) this.#rows.set(name, [name, text, at]);
    return key;
  }

  save(sql: Sql): void {
    const ifLater = "ON CONFLICT (id) DO UPDATE SET text = excluded.text, at = excluded.at WHERE excluded.at > at";
    insertAll(sql, "rules", [...this.#rows.values()], ifLater);
  }
}

/** Stores records, and keeps the sums equal to what is stored. Call it inside a transaction. */
export function writeRecords(sql: Sql, records: readonly HistoryRecord[]): void {
  const groups = new Map<string, (EntryRecord | StateRecord)[]>();
  for (const record of records) {
    if (record.kind === "token") writeToken(sql, record);
    else if (groups.has(record.mergeRequest.key)) groups.get(record.mergeRequest.key)?.push(record);
    else groups.set(record.mergeRequest.key, [record]);
  }
  const found = sql.run<MergeRequestRow>(
    "SELECT * FROM merge_requests WHERE key IN (SELECT value FROM json_each(?))",
    JSON.stringify([...groups.keys()]),
  );
  const known = new Map(found.map((row) => [row.key, row]));
  let lastId = sql.run<{ id: number | null }>("SELECT max(id) AS id FROM merge_requests")[0]?.id ?? 0;
  const [change, wordings] = [new TotalsChange(), new Wordings()];
  const mergeRequests: unknown[][] = [];
  const rows = [...groups].flatMap(([key, group]) => {
    const before = known.get(key) ?? { ...UNNAMED, id: ++lastId, key };
    const after = updated(before, group);
    mergeRequests.push([after.id, key, after.project, after.title, after.url, after.state, after.state_at, after.at]);
    const stored = known.has(key) ? storedEntries(sql, before.id) : new Map<string, Stored>();
    const current = new Map(stored);
    for (const record of group) {
      if (record.kind === "state") continue;
      const name = `${record.kind === "feedback" ? "finding" : record.kind} ${record.id}`;
      current.set(name, applied(record, current.get(name), wordings));
    }
    return changedRows([before, stored], [after, current], change);
  });
  insertAll(sql, "merge_requests", mergeRequests);
  insertAll(sql, "records", rows);
  wordings.save(sql);
  change.save(sql);
}

/** Takes each changed entry out of the sums as it was, and puts it back as it is. Gives those entries' rows. */
function changedRows([before, stored]: Version, [after, current]: Version, change: TotalsChange): unknown[][] {
  const rows: unknown[][] = [];
  for (const [name, one] of current) {
    const old = stored.get(name);
    const { id, firstAt, at, entry } = one;
    const project = one.project || after.project;
    const isSettled = entry.kind === "finding" && before.state !== after.state;
    if (old === one && project === old.project && !isSettled) continue;
    if (old) tally(change.of(dayOf(old.firstAt), old.project), old.entry, before.state, -1);
    tally(change.of(dayOf(firstAt), project), entry, after.state, 1);
    rows.push([after.id, entry.kind, id, project, firstAt, at, listOf(entry, after.state), entry]);
  }
  return rows;
}

function updated(before: MergeRequestRow, records: (EntryRecord | StateRecord)[]): MergeRequestRow {
  const row = { ...before };
  for (const record of records) {
    for (const field of ["project", "title", "url"] as const)
      if (record.at >= row.at || !row[field]) row[field] = record.mergeRequest[field] || row[field];
    row.at = Math.max(row.at, record.at);
    if (record.kind === "state" && record.at >= row.state_at) [row.state, row.state_at] = [record.state, record.at];
  }
  return row;
}

function storedEntries(sql: Sql, mergeRequest: number): Map<string, Stored> {
  const rows = sql.run<Omit<Stored, "entry"> & { kind: string; data: string }>(
    "SELECT kind, id, project, first_at AS firstAt, at, data FROM records WHERE merge_request = ?",
    mergeRequest,
  );
  return new Map(rows.map(({ kind, data, ...row }) => [`${kind} ${row.id}`, { ...row, entry: JSON.parse(data) }]));
}

/** What is stored after a record. An older record can only move the entry to an earlier day. */
function applied(record: EntryRecord, old: Stored | undefined, wordings: Wordings): Stored {
  const { id, at } = record;
  const [project, firstAt] = [old?.project ?? "", Math.min(at, old?.firstAt ?? at)];
  const known: FindingEntry = old?.entry.kind === "finding" ? old.entry : { kind: "finding" };
  if (record.kind === "feedback") {
    const feedback = at < (known.feedback?.at ?? 0) ? known.feedback : { up: record.up, down: record.down, at };
    return { id, project, firstAt, at: old?.at ?? 0, entry: { ...known, feedback } };
  }
  if (old && at < old.at) return { ...old, firstAt };
  return { id, project, firstAt, at, entry: entryOf(record, known, wordings) };
}

function entryOf(record: Exclude<EntryRecord, { kind: "feedback" }>, known: FindingEntry, wordings: Wordings): Entry {
  const { mergeRequest: _name, id: _id, at, ...data } = record;
  if (data.kind === "review")
    return { ...data, rules: data.rules.map((rule) => [rule.id, rule.result, rule.blocking, wordings.add(rule, at)]) };
  if (data.kind === "pilot") return { ...data, body: data.body.slice(0, MAX_PILOT_LENGTH) };
  if (data.kind !== "finding") return data;
  const { kind: _kind, rule, ...finding } = data;
  if (rule) wordings.add(rule, at);
  return { ...known, finding: { ...finding, rule: rule && { id: rule.id } } };
}

function writeToken(sql: Sql, { id, at, problem, expiresAt }: TokenRecord): void {
  sql.run(
    `INSERT INTO tokens VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
     SET at = excluded.at, problem = excluded.problem, expires_at = excluded.expires_at WHERE excluded.at >= at`,
    ...[id, at, problem, expiresAt],
  );
}
