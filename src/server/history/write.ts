import type { Sql } from "../../ports/sql.ts";
import { type Entry, type FindingEntry, listOf, type State, tally } from "./entries.ts";
import type { HistoryRecord, MergeRequestName, StateRecord, TokenRecord } from "./records.ts";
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

/** Keeps a statement's one value well under the 2 MB that a Durable Object allows. */
const MAX_BATCH_LENGTH = 400_000;
const MAX_PILOT_LENGTH = 100_000;

/** Stores records, and keeps the sums equal to what is stored. Call it inside a transaction. */
export function writeRecords(sql: Sql, records: readonly HistoryRecord[]): void {
  const groups = new Map<string, (EntryRecord | StateRecord)[]>();
  const rules = new Map<string, [string, string, number]>();
  for (const record of records) {
    if (record.kind === "token") {
      writeToken(sql, record);
      continue;
    }
    const group = groups.get(record.mergeRequest.key) ?? [];
    groups.set(record.mergeRequest.key, group);
    group.push(record);
    const cited =
      record.kind === "review" ? record.rules : record.kind === "finding" && record.rule ? [record.rule] : [];
    for (const { id, text } of cited)
      if (text && record.at >= (rules.get(id)?.[2] ?? 0)) rules.set(id, [id, text, record.at]);
  }
  const change = new TotalsChange();
  const rows = [...groups].flatMap(([key, group]) => updateMergeRequest(sql, key, group, change));
  const values = (count: number): string => Array.from({ length: count }, (_, index) => `value ->> ${index}`).join();
  insertAll(sql, `INSERT OR REPLACE INTO records SELECT ${values(8)} FROM json_each(?)`, rows);
  insertAll(
    sql,
    `INSERT INTO rules SELECT ${values(3)} FROM json_each(?) WHERE true
     ON CONFLICT (id) DO UPDATE SET text = excluded.text, at = excluded.at WHERE excluded.at > at`,
    [...rules.values()],
  );
  change.save(sql);
}

/** Takes the merge request's entries out of the sums, applies the records, and puts them back. Gives the changed rows. */
function updateMergeRequest(
  sql: Sql,
  key: string,
  records: (EntryRecord | StateRecord)[],
  change: TotalsChange,
): unknown[][] {
  const [before] = sql.run<MergeRequestRow>("SELECT * FROM merge_requests WHERE key = ?", key);
  const after = saveMergeRequest(sql, key, before, records);
  const stored = before ? storedEntries(sql, before.id) : new Map<string, Stored>();
  const current = new Map(stored);
  for (const record of records) {
    if (record.kind === "state") continue;
    const name = `${record.kind === "feedback" ? "finding" : record.kind} ${record.id}`;
    current.set(name, applied(record, current.get(name)));
  }
  const rows: unknown[][] = [];
  for (const [name, one] of current) {
    const old = stored.get(name);
    const { id, firstAt, at, entry } = one;
    const project = one.project || after.project;
    const isSettled = entry.kind === "finding" && before?.state !== after.state;
    if (old === one && project === old.project && !isSettled) continue;
    if (old && before) tally(change.of(dayOf(old.firstAt), old.project), old.entry, before.state, -1);
    tally(change.of(dayOf(firstAt), project), entry, after.state, 1);
    rows.push([after.id, entry.kind, id, project, firstAt, at, listOf(entry, after.state), entry]);
  }
  return rows;
}

function saveMergeRequest(
  sql: Sql,
  key: string,
  before: MergeRequestRow | undefined,
  records: (EntryRecord | StateRecord)[],
): MergeRequestRow {
  const row: MergeRequestRow = {
    id: 0,
    key,
    project: "",
    title: "",
    url: "",
    state: "open",
    state_at: 0,
    at: 0,
    ...before,
  };
  for (const record of records) {
    for (const field of ["project", "title", "url"] as const)
      if (record.at >= row.at || !row[field]) row[field] = record.mergeRequest[field] || row[field];
    row.at = Math.max(row.at, record.at);
    if (record.kind === "state" && record.at >= row.state_at) [row.state, row.state_at] = [record.state, record.at];
  }
  const [saved] = sql.run<{ id: number }>(
    "INSERT OR REPLACE INTO merge_requests VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
    ...[before?.id ?? null, key, row.project, row.title, row.url, row.state, row.state_at, row.at],
  );
  return { ...row, ...saved };
}

function storedEntries(sql: Sql, mergeRequest: number): Map<string, Stored> {
  const rows = sql.run<Omit<Stored, "entry"> & { kind: string; data: string }>(
    "SELECT kind, id, project, first_at AS firstAt, at, data FROM records WHERE merge_request = ?",
    mergeRequest,
  );
  return new Map(rows.map(({ kind, data, ...row }) => [`${kind} ${row.id}`, { ...row, entry: JSON.parse(data) }]));
}

/** What is stored after a record. An older record can only move the entry to an earlier day. */
function applied(record: EntryRecord, old: Stored | undefined): Stored {
  const { id, at } = record;
  const base = { id, project: old?.project ?? "", firstAt: Math.min(at, old?.firstAt ?? at) };
  const known: FindingEntry = old?.entry.kind === "finding" ? old.entry : { kind: "finding" };
  if (record.kind === "feedback") {
    const feedback = at < (known.feedback?.at ?? 0) ? known.feedback : { up: record.up, down: record.down, at };
    return { ...base, at: old?.at ?? 0, entry: { ...known, feedback } };
  }
  if (old && at < old.at) return { ...old, ...base };
  return { ...base, at, entry: entryOf(record, known) };
}

function entryOf(record: Exclude<EntryRecord, { kind: "feedback" }>, known: FindingEntry): Entry {
  const { mergeRequest: _name, id: _id, at: _at, ...data } = record;
  if (data.kind === "review")
    return { ...data, rules: data.rules.map((rule) => [rule.id, rule.result, rule.blocking]) };
  if (data.kind === "pilot") return { ...data, body: data.body.slice(0, MAX_PILOT_LENGTH) };
  if (data.kind !== "finding") return data;
  const { kind: _kind, ...finding } = data;
  return { ...known, finding: { ...finding, rule: finding.rule && { id: finding.rule.id, text: "" } } };
}

function writeToken(sql: Sql, { id, at, problem, expiresAt }: TokenRecord): void {
  sql.run(
    `INSERT INTO tokens VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
     SET at = excluded.at, problem = excluded.problem, expires_at = excluded.expires_at WHERE excluded.at >= at`,
    ...[id, at, problem, expiresAt],
  );
}

/** The rows are bound as one JSON list, because a statement may bind only 100 values. */
function insertAll(sql: Sql, statement: string, rows: unknown[][]): void {
  let batch = "";
  for (const [index, row] of rows.entries()) {
    batch += `,${JSON.stringify(row)}`;
    if (batch.length < MAX_BATCH_LENGTH && index < rows.length - 1) continue;
    sql.run(statement, `[${batch.slice(1)}]`);
    batch = "";
  }
}
