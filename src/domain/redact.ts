import { redact, redactAt } from "../secrets/redact.ts";
import { truncate } from "../text/strings.ts";
import { type DiffLine, type FileChange, type Hunk, isOnSide } from "./change.ts";

/** Hides keys on added, removed and unchanged lines. Returns the same object when there are none. */
export function redactFile(file: FileChange): FileChange {
  const lines = file.hunks.flatMap((hunk) => hunk.lines);
  const hidden = new Map<DiffLine, string>();
  for (const side of ["old", "new"] as const) {
    const shown = lines.filter((line) => isOnSide(line, side));
    const text = shown.map((line) => line.text).join("\n");
    // A renamed file still holds what its old name says.
    const hiddenAsOld = file.oldPath === file.path ? text : redactAt(file.oldPath, text);
    const safe = redactAt(file.path, hiddenAsOld);
    if (safe === text) continue;
    safe.split("\n").forEach((row, index) => {
      const line = shown[index];
      if (line && row !== line.text) hidden.set(line, row);
    });
  }
  if (hidden.size === 0) return file;
  const hide = (hunk: Hunk): Hunk => ({
    lines: hunk.lines.map((line) => ({ ...line, text: hidden.get(line) ?? line.text })),
  });
  return { ...file, hunks: file.hunks.map(hide) };
}

/** A model's text, redacted and truncated for storage. */
export function cleanText(text: string | null, maxLength = 2000): string {
  return truncate(redact(text ?? "").trim(), maxLength);
}
