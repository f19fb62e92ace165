import { changedLines, diffLines, type FileChange, isOnSide, lineNumber, type Side } from "../../domain/change.ts";

const GENERATED_PATH =
  /(^|\/)(__generated__|generated|\.next|__pycache__)\/|^dist\/|[._](generated|designer|freezed)\.\w+$|\.pb(\.gw)?\.\w+$|_pb2(_grpc)?\.pyi?$|\.g\.(dart|cs)$|(^|\/)zz_generated/i;
const MINIFIED_NAME = /[.-]min\.([cm]?js|css)$|\.([cm]?js|css)\.map$/i;
const GENERATOR_HINT =
  /(^|[/._-])(gen|mocks?|pb|proto|grpc|openapi|swagger|sqlc|schema|bindings?|stubs?|client)([/._-]|$)/i;

const COMMENT = /^\s*(\/\/|\/?\*|#|--|<!--|;|"""|')/;
const HEADER =
  /@generated\b|<auto-?generated|\bgenerated\b.{0,200}\bdo not (edit|modify)|\bdo not (edit|modify)\b.{0,200}generated|^\W{1,10}(auto-?generated|automatically generated) (by|file|code|from)|\bthis (file|code) (is|was|has been) (auto-?|automatically )?generated/i;
const HEADER_LINES = 20;
const MINIFIED_LINE_LENGTH = 500;
const BULK_LINES = 300;

export function hasGeneratedPath(path: string): boolean {
  return GENERATED_PATH.test(path);
}

export function hasMinifiedName(path: string): boolean {
  return MINIFIED_NAME.test(path);
}

export function hasGeneratedHeader(lines: readonly string[]): boolean {
  return lines
    .slice(0, HEADER_LINES)
    .map((line) => line.slice(0, 400))
    .some((line) => COMMENT.test(line) && HEADER.test(line));
}

/** Whether the diff itself shows a "generated" header on that side. */
export function showsGeneratedHeader(file: FileChange, side: Side): boolean {
  const top = diffLines(file).filter((line) => isOnSide(line, side) && lineNumber(line, side) <= HEADER_LINES);
  return hasGeneratedHeader(top.map((line) => line.text));
}

/** Whether the diff hides the top of a file whose name or bulk makes it worth a read. */
export function mayHideHeader(file: FileChange): boolean {
  const firstShown = file.hunks[0]?.lines[0]?.oldLine ?? 1;
  return firstShown > 1 && (GENERATOR_HINT.test(file.path) || changedLines(file).length >= BULK_LINES);
}

export function areMinified(lines: readonly string[]): boolean {
  return averageLength(lines) > MINIFIED_LINE_LENGTH;
}

/** One long literal among ordinary lines leaves a file readable, unless it is huge. */
export function showsMinified(file: FileChange): boolean {
  const shown = diffLines(file).filter((line) => isOnSide(line, file.status === "deleted" ? "old" : "new"));
  const ordinary = shown.filter((line) => line.kind === "context" && line.text.length < MINIFIED_LINE_LENGTH);
  return averageLength(shown.map((line) => line.text)) > MINIFIED_LINE_LENGTH * (ordinary.length < 3 ? 1 : 10);
}

function averageLength(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length, 0) / Math.max(1, lines.length);
}
