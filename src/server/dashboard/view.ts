import type { Entry, List } from "../history/entries.ts";
import type { QueryAnswer, QueryInput, QueryName } from "../history/history.ts";
import type { Listed } from "../history/lists.ts";
import { dateOf, type Filter } from "../history/stats.ts";

export const PAGE_SIZE = 50;

/** One request for a page. */
export interface View {
  /** Below `/dashboard`. */
  path: string;
  query: Record<string, string | undefined>;
  filter: Filter;
  now: number;
  ask<Name extends QueryName>(name: Name, ...input: QueryInput<Name>): Promise<QueryAnswer<Name>>;
}

/** The address of a page, with the view's filter. */
export function addressOf({ filter }: View, path: string, changes: Record<string, string | null> = {}): string {
  const date = (day: number | null): string | null => (day === null ? null : dateOf(day));
  // A blank `since` is kept, because a page without one shows the last 30 days.
  const values = { since: date(filter.since) ?? "", until: date(filter.until), project: filter.project, ...changes };
  const given = Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== null);
  return `/dashboard${path}?${new URLSearchParams(given)}`;
}

export function pageNumber({ query }: View): number {
  return /^[1-9]\d{0,5}$/.test(query.page ?? "") ? Number(query.page) : 1;
}

/** The view's page of a list. It has one row too many if there is a further page. */
export async function listPage<Data extends Entry>(view: View, list: List): Promise<Listed<Data>[]> {
  const offset = (pageNumber(view) - 1) * PAGE_SIZE;
  return (await view.ask("list", list, view.filter, PAGE_SIZE + 1, offset)) as Listed<Data>[];
}
