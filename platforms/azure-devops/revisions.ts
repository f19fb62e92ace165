import { VersionControlChangeType as Kind } from "azure-devops-node-api/interfaces/GitInterfaces.js";
import * as z from "zod";
import { type FileChange, type Revision, sameRevision } from "../../src/domain/change.ts";
import { Memo } from "../../src/ports/memo.ts";
import type { Client, RepositoryRef } from "./client.ts";
import { type changeEntrySchema, changesSchema, type Iteration, iterationSchema } from "./schema.ts";

const PAGE_SIZE = 2000;
const MAX_ENTRIES = 10_000;

export interface PullRequestRef extends RepositoryRef {
  number: number;
}

export interface ChangedItem extends Pick<FileChange, "path" | "oldPath" | "status"> {
  trackingId: number | undefined;
  oldId: string | null;
  newId: string | null;
  isSubmodule: boolean;
}

interface ChangedItems {
  entries: ChangedItem[];
  partial: boolean;
}

/** A pull request's iterations, one for each push or retargeting, and the files that each changes. */
export class Revisions {
  readonly #client: Client;
  readonly #pullRequest: PullRequestRef;
  readonly #entries = new Memo<ChangedItems>();
  #known: Iteration[] = [];
  #loading: Promise<Iteration[]> | null = null;

  constructor(client: Client, pullRequest: PullRequestRef) {
    this.#client = client;
    this.#pullRequest = pullRequest;
  }

  /** Reads afresh. */
  async current(): Promise<Revision | null> {
    const latest = (await this.#load()).at(-1);
    return latest ? revisionOf(latest) : null;
  }

  async find(revision: Revision): Promise<Iteration | null> {
    const matches = (iteration: Iteration): boolean => sameRevision(revisionOf(iteration), revision);
    const known = this.#known.findLast(matches);
    if (known) return known;
    this.#loading ??= this.#load().finally(() => {
      this.#loading = null;
    });
    return (await this.#loading).findLast(matches) ?? null;
  }

  /** The files that differ between an iteration's merge base and its head, by path. */
  entries(iteration: Iteration): Promise<ChangedItems> {
    return this.#entries.get(String(iteration.id), async () => {
      const { id, number, project } = this.#pullRequest;
      const entries: ChangedItem[] = [];
      let skip = 0;
      do {
        const page = await this.#client.git(changesSchema, (git) =>
          git.getPullRequestIterationChanges(id, number, iteration.id, project, PAGE_SIZE, skip),
        );
        entries.push(...page.changeEntries.flatMap(entryOf));
        skip = page.nextSkip > skip ? page.nextSkip : 0;
      } while (skip > 0 && skip < MAX_ENTRIES);
      return { entries: entries.sort((a, b) => (a.path < b.path ? -1 : 1)), partial: skip > 0 };
    });
  }

  async #load(): Promise<Iteration[]> {
    const { id, number, project } = this.#pullRequest;
    const list = await this.#client.git(z.array(iterationSchema), (git) =>
      git.getPullRequestIterations(id, number, project),
    );
    this.#known = list.sort((a, b) => a.id - b.id);
    return list;
  }
}

/** The base is the merge base: against the target's tip, other people's merged work would look reverted. */
function revisionOf({ commonRefCommit: base, sourceRefCommit: head }: Iteration): Revision | null {
  return base && head ? { base, head } : null;
}

function entryOf(entry: z.infer<typeof changeEntrySchema>): ChangedItem[] {
  const { item, changeType } = entry;
  const isDeleted = Boolean(changeType & Kind.Delete);
  // A rename can be listed twice, the second time as the deletion of its source.
  if (item?.isFolder || item?.gitObjectType === "tree" || (isDeleted && changeType & Kind.SourceRename)) return [];
  const original = (entry.originalPath || entry.sourceServerItem).replace(/^\//, "");
  const path = item?.path.replace(/^\//, "") || original;
  const isAdded = Boolean(changeType & (Kind.Add | Kind.Undelete));
  const isRenamed = !isDeleted && !isAdded && original !== "" && original !== path;
  return [
    {
      path,
      oldPath: isRenamed ? original : path,
      status: isDeleted ? "deleted" : isAdded ? "added" : isRenamed ? "renamed" : "modified",
      trackingId: entry.changeTrackingId,
      oldId: isAdded ? null : (item?.originalObjectId ?? (isDeleted ? item?.objectId : null) ?? null),
      newId: isDeleted ? null : (item?.objectId ?? null),
      isSubmodule: item?.gitObjectType === "commit",
    },
  ];
}
