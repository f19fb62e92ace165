import type { Checkpoints } from "../../ports/store.ts";
import { readMarker } from "./marker.ts";
import { type MergeRequestRecord, withStateCopy } from "./record.ts";

const BACKUP = "report:marker";

/** The record with the state from the job's notes, if the merge request has lost it. Else the notes are updated. */
export function withBackup(record: MergeRequestRecord, notes: Checkpoints): MergeRequestRecord {
  const restored = withStateCopy(record, readMarker(String(notes.get(BACKUP) ?? "")));
  if (restored.stateMarker) saveBackup(notes, restored.stateMarker);
  return restored;
}

export function saveBackup(notes: Checkpoints, marker: string): void {
  if (notes.get(BACKUP) !== marker) notes.set(BACKUP, marker);
}
