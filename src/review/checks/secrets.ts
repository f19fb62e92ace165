import { diffLines, type FileChange, isOnSide } from "../../domain/change.ts";
import type { Spot } from "../../domain/finding.ts";
import { fileName, isExample, isLoginFile, isSecretFile, isTest, namesLanguage } from "../../domain/paths.ts";
import { WEB_TOKEN } from "../../secrets/formats.ts";
import { findSecrets } from "../../secrets/redact.ts";
import { looksSecret } from "../../secrets/secret-like.ts";
import { type Check, hitAt, listed } from "./check.ts";

interface Detection extends Spot {
  kind: string;
  doubtful: boolean;
}

export const secrets: Check = {
  level: "block",
  run({ files }) {
    const detections = files.filter((file) => file.status !== "deleted").flatMap(detectionsIn);
    const sure = detections.filter((detection) => !detection.doubtful);
    const doubtful = detections.filter((detection) => detection.doubtful);
    const spots = (group: Detection[]): Spot[] => group.map(({ path, line }) => ({ path, line }));
    return [
      ...hitAt(spots(sure), {
        level: "block",
        message: `A secret is committed: ${listed(sure.map(({ kind }) => kind))}`,
        fix: "Revoke it, take it out of the branch's history, and load it from the environment or a secret store.",
      }),
      ...hitAt(spots(doubtful), {
        level: "flag",
        message: `A secret may be committed: ${listed(doubtful.map(({ kind }) => kind))}`,
        fix: "Confirm that nothing here is a live secret.",
      }),
    ];
  },
};

function detectionsIn(file: FileChange): Detection[] {
  const { path } = file;
  const lines = diffLines(file).filter((line) => isOnSide(line, "new"));
  const text = lines.map((line) => line.text).join("\n");
  const isSample = isTest(path) || isExample(path) || /\.(example|sample|template|test)(\.|$)/i.test(fileName(path));
  // A line that is only moved, indented or given another ending commits nothing new.
  const removed = new Set(diffLines(file).flatMap((line) => (line.kind === "removed" ? line.text.trim() : [])));
  const isMoved = (line = ""): boolean => removed.has(line.trim());

  const detections: Detection[] = [];
  let [index, lineStart] = [0, 0];
  for (const { start, kind, isPublic, mayBeMadeUp } of findSecrets(text, path)) {
    while (start > lineStart + (lines[index]?.text.length ?? Infinity))
      lineStart += (lines[index++]?.text.length ?? 0) + 1;
    const line = lines[index];
    const last = detections.at(-1);
    const doubtful =
      isSample ||
      isPublic ||
      mayBeMadeUp ||
      isMoved(line?.text) ||
      (kind === WEB_TOKEN ? !isSecretFile(path) : isClientKey(kind, path));
    const repeats =
      last?.kind === kind && last.doubtful === doubtful && (kind === "private key" || last.line === line?.newLine);
    if (line?.kind !== "added" || repeats) continue;
    detections.push({ path, line: line.newLine, kind, doubtful });
  }
  if (!isSecretFile(path) || detections.some(({ doubtful }) => !doubtful)) return detections;
  const judged = new Set(detections.map(({ line }) => line));
  const rest = lines.filter(({ kind, newLine }) => kind === "added" && !judged.has(newLine)).map((line) => line.text);
  const fileKind = isLoginFile(path) ? "login" : namesLanguage(path) ? "translated" : "other";
  if (
    !isSample &&
    looksSecret(
      rest.filter((line) => !isMoved(line)),
      text,
      fileKind,
    )
  ) {
    return [...detections, { path, line: null, kind: "a file of keys or passwords", doubtful: false }];
  }
  if (detections.length > 0) return detections;
  return [{ path, line: null, kind: "a file named like a secret file", doubtful: true }];
}

/** These files ship inside an app, and a hunk may show too little of one to tell. */
function isClientKey(kind: string, path: string): boolean {
  return kind === "Google key" && /google-?services?|firebase|AndroidManifest|\.html?$/i.test(fileName(path));
}
