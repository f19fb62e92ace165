import type { FileChange, Revision } from "../../src/domain/change.ts";
import { type FileContent, MAX_CHANGE_BYTES } from "../../src/domain/content.ts";
import { diffContents } from "../../src/domain/hunks.ts";
import type { Entry } from "./iterations.ts";
import type { AzureRepository } from "./repository.ts";

type Body = Pick<FileChange, "hunks" | "opaque">;

/** The host has no diff to give, so each file's is computed from its two blobs. */
export async function diffEntries(
  repository: AzureRepository,
  revision: Revision,
  entries: Entry[],
): Promise<FileChange[]> {
  for (const entry of entries) learnIds(repository, revision, entry);
  const ids = entries.filter(needsBlobs).flatMap(({ oldId, newId }) => [oldId, newId].filter((id) => id !== null));
  const blobs = repository.blobs.read(ids);
  const next = async (id: string | null): Promise<FileContent | null> => (id && (await blobs.next()).value) || null;
  const files: FileChange[] = [];
  let size = 0;
  for (const entry of entries) {
    let body: Body = entry.isSubmodule ? { hunks: [], opaque: "submodule" } : { hunks: [] };
    if (needsBlobs(entry)) {
      if (size <= MAX_CHANGE_BYTES) {
        body = await diffEntry(repository, revision, entry, await next(entry.oldId), await next(entry.newId));
        size += sizeOf(body);
      }
      if (size > MAX_CHANGE_BYTES) body = { hunks: [], opaque: "too-large" };
    }
    files.push({ path: entry.path, oldPath: entry.oldPath, status: entry.status, ...body });
  }
  return files;
}

async function diffEntry(
  repository: AzureRepository,
  { base, head }: Revision,
  { path, oldPath, status }: Entry,
  oldBlob: FileContent | null,
  newBlob: FileContent | null,
): Promise<Body> {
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

function needsBlobs({ oldId, newId, isSubmodule }: Entry): boolean {
  return !isSubmodule && (oldId === null || oldId !== newId);
}

function learnIds(repository: AzureRepository, { base, head }: Revision, entry: Entry): void {
  if (entry.isSubmodule) return;
  if (entry.oldId) repository.learn(base, entry.oldPath, entry.oldId);
  if (entry.newId || entry.status === "deleted") repository.learn(head, entry.path, entry.newId);
}

function sizeOf({ hunks }: Body): number {
  return hunks.reduce((total, { lines }) => lines.reduce((sum, line) => sum + line.text.length + 2, total), 0);
}
