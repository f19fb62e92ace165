import type { FileChange, Opaque } from "../../domain/change.ts";
import type { FileContent } from "../../domain/content.ts";
import { isDocumentation, isLockFile, isSecretFile, isSource, isVendored } from "../../domain/paths.ts";
import { splitLines } from "../../text/strings.ts";
import type { Attributes } from "./attributes.ts";
import {
  areMinified,
  hasGeneratedHeader,
  hasGeneratedPath,
  hasMinifiedName,
  mayHideHeader,
  showsGeneratedHeader,
  showsMinified,
} from "./generated.ts";

export interface Screening {
  /** Why the file is skipped. Unset for one to review. */
  reason?: string;
  gap?: boolean;
  /** How this change itself hides source from review. */
  hiddenBy?: string;
}

export interface ScreeningInput {
  isIgnored: (path: string) => boolean;
  attributes: Attributes;
  /** Of the files for which `needsOriginal` holds, by their old paths. */
  originals: ReadonlyMap<string, FileContent | undefined>;
  /** Whether the change reached the bound on its text, past which any file is marked too large. */
  overflows: boolean;
}

const OPAQUE_REASONS: Record<Opaque, string> = {
  binary: "binary",
  lfs: "stored in LFS",
  submodule: "submodule",
  "too-large": "over 1 MB",
  unavailable: "the host would not serve it",
};

export function screen(file: FileChange, input: ScreeningInput): Screening {
  const reason = isSecretFile(file.oldPath) ? "secret file" : reasonByPath(file.path, input);
  if (reason) {
    const wasReviewable = isSource(file.oldPath) && !reasonByPath(file.oldPath, input);
    const moved = file.oldPath !== file.path && (wasReviewable || (isSecretFile(file.oldPath) && isSource(file.path)));
    return moved ? { reason, hiddenBy: "renamed" } : { reason };
  }
  if (file.opaque === "unavailable") return { reason: OPAQUE_REASONS.unavailable, gap: true };
  const original = input.originals.get(file.oldPath);
  if (file.opaque === "too-large" && input.overflows && original?.kind !== "too-large") {
    return { reason: "the whole change is over 8 MB", gap: true };
  }
  return screenContent(file, original, input.attributes(file.path, "generated") === false);
}

/** Whether the target branch's version could change what `screen` says. */
export function needsOriginal(file: FileChange): boolean {
  if (file.status === "added" || file.status === "deleted" || !isSource(file.path)) return false;
  return Boolean(file.opaque) || showsMinified(file) || mayHideHeader(file);
}

export function reasonByPath(path: string, input: Pick<ScreeningInput, "isIgnored" | "attributes">): string | null {
  if (isSecretFile(path)) return "secret file";
  if (input.isIgnored(path)) return "ignored";
  if (isLockFile(path)) return "lock file";
  if (input.attributes(path, "vendored") ?? isVendored(path)) return "vendored";
  if (hasMinifiedName(path)) return "minified";
  return (input.attributes(path, "generated") ?? hasGeneratedPath(path)) ? "generated" : null;
}

function screenContent(file: FileChange, original: FileContent | undefined, handWritten: boolean): Screening {
  const before = original?.kind === "text" ? splitLines(original.text) : [];
  const hadHeader = showsGeneratedHeader(file, "old") || hasGeneratedHeader(before);
  const hasHeader = showsGeneratedHeader(file, "new");
  const losesHeader = showsGeneratedHeader(file, "old") && !hasHeader && file.status !== "deleted";
  if (hadHeader && !losesHeader && !handWritten) return { reason: "generated" };

  const hiddenBy = (how: string): Screening =>
    isSource(file.path) && file.status !== "deleted" ? { hiddenBy: how } : {};
  if (file.opaque) {
    const reason = OPAQUE_REASONS[file.opaque];
    const isNew = file.opaque !== "submodule" && original?.kind !== file.opaque;
    return { reason, ...(isNew ? hiddenBy(reason) : {}) };
  }
  if (!isDocumentation(file.path) && showsMinified(file)) {
    return { reason: "minified", ...(areMinified(before) ? {} : hiddenBy("minified")) };
  }
  // Only the target branch says what is generated, so a file with a new header is reviewed all the same.
  return hasHeader && !hadHeader ? hiddenBy('a new "generated" header') : {};
}
