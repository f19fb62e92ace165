import * as z from "zod";
import { parsed } from "./schema.ts";

type PageRequest = (options: { page: number; perPage: number; showExpanded: true }) => Promise<unknown>;

export interface Page<T> {
  items: T[];
  more: boolean;
  /** Null above 10,000 rows, where GitLab stops counting. */
  totalPages: number | null;
}

const Count = z.number().nullable().catch(null);
const PaginationInfo = z.object({ next: Count, totalPages: Count });

export async function readPage<T>(item: z.ZodType<T>, request: PageRequest, page = 1, perPage = 100): Promise<Page<T>> {
  const schema = z.object({ data: z.array(item), paginationInfo: PaginationInfo });
  const { data, paginationInfo } = await parsed(schema, request({ page, perPage, showExpanded: true }));
  const more = data.length > 0 && (paginationInfo.next ?? paginationInfo.totalPages ?? 0) > page;
  return { items: data, more, totalPages: paginationInfo.totalPages };
}

/** Every row. The pages after the first travel together when their number is known. */
export async function readAll<T>(item: z.ZodType<T>, request: PageRequest, perPage = 100): Promise<T[]> {
  const pages = [await readPage(item, request, 1, perPage)];
  for (let last = pages.at(-1); last?.more; last = pages.at(-1)) {
    const length = Math.max(1, (last.totalPages ?? 0) - pages.length);
    const rest = Array.from({ length }, (_, index) => readPage(item, request, pages.length + index + 1, perPage));
    pages.push(...(await Promise.all(rest)));
  }
  return pages.flatMap((page) => page.items);
}
