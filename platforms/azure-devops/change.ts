import type { FileChange, Revision } from "../../src/domain/change.ts";
import type { FileContent } from "../../src/domain/content.ts";
import { type DiffBody, diffContents } from "../../src/domain/hunks.ts";
import { DiffBudget, tooLarge } from "../common/diff-budget.ts";
import type { AzureRepository } from "./repository.ts";
import type { ChangedItem } from "./revisions.ts";

/** The host has no diff to give, so each file's is computed from its two blobs. */
export async function diffEntries(
  repository: AzureRepository,
  revision: Revision,
  entries: ChangedItem[],
): Promise<FileChange[]> {
  for (const entry of entries) rememberIds(repository, revision, entry);
  const ids = entries.filter(needsBlobs).flatMap(({ oldId, newId }) => [oldId, newId].filter((id) => id !== null));
  const blobs = repository.blobs.read(ids);
  const next = async (id: string | null): Promise<FileContent | null> => (id && (await blobs.next()).value) || null;
  const files: FileChange[] = [];
  const budget = new DiffBudget();
  for (const entry of entries) {
    let body: DiffBody = entry.isSubmodule ? { hunks: [], opaque: "submodule" } : { hunks: [] };
    if (needsBlobs(entry)) {
      // After the first diff that does not fit, no more blobs are downloaded.
      body = budget.exceeded
        ? tooLarge()
        : budget.admit(await diffEntry(repository, revision, entry, await next(entry.oldId), await next(entry.newId)));
    }
    files.push({ path: entry.path, oldPath: entry.oldPath, status: entry.status, ...body });
  }
  return files;
}

async function diffEntry(
  repository: AzureRepository,
  { base, head }: Revision,
  { path, oldPath, status }: ChangedItem,
  oldBlob: FileContent | null,
  newBlob: FileContent | null,
): Promise<DiffBody> {
  const [hasOld, hasNew] = [status !== "added", status !== "deleted"];
  const [lacksOld, lacksNew] = [hasOld && !oldBlob, hasNew && !newBlob];
  // A submodule's id is a commit of another repository, which is not served as a blob.
  if ((lacksOld || lacksNew) && (await repository.isSubmodule(lacksNew ? head : base, lacksNew ? path : oldPath))) {
    return newBlob ? diffContents(null, newBlob) : { hunks: [], opaque: "submodule" };
  }
  const before = lacksOld ? await repository.readByPath(base, oldPath) : oldBlob;
  const after = lacksNew ? await repository.readByPath(head, path) : newBlob;
  if ((hasOld && !before) || (hasNew && !after)) return { hunks: [], opaque: "unavailable" };
  return diffContents(before, after);
}

function needsBlobs({ oldId, newId, isSubmodule }: ChangedItem): boolean {
  return !isSubmodule && (oldId === null || oldId !== newId);
}

function rememberIds(repository: AzureRepository, { base, head }: Revision, entry: ChangedItem): void {
  if (entry.isSubmodule) return;
  if (entry.oldId) repository.rememberId(base, entry.oldPath, entry.oldId);
  if (entry.newId || entry.status === "deleted") repository.rememberId(head, entry.path, entry.newId);
}
