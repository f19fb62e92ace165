import { isUtf8 } from "node:buffer";
import { isAscii } from "../../domain/encoding.ts";

export interface Edit {
  /** The first line, counted from 1. */
  start: number;
  /** What the lines must still be, without their endings. */
  code: string[];
  /** Joined with LF. Empty deletes the lines. */
  replacement: string;
}

interface Codec {
  text: string;
  encode(text: string): Buffer;
  /** The file is in an unknown 8-bit encoding, so only ASCII is safe to write. */
  isUnknown?: true;
}

const BOM = "\uFEFF";
const ENDING = /\r?\n$/;

/** The file with exactly the edit's lines replaced and every other byte as it was, or why that cannot be done. */
export function splice(bytes: Buffer, { start, code, replacement }: Edit): Buffer | string {
  const { text, encode, isUnknown } = codecOf(bytes);
  if (isUnknown && !isAscii(replacement)) return "the file is not UTF-8, and the fix is not ASCII";
  const bom = text.startsWith(BOM) ? BOM : "";
  const lines = text.slice(bom.length).split(/(?<=\n)/);
  const old = lines.slice(start - 1, start - 1 + code.length);
  const isAsReviewed = code.length > 0 && code.every((line, index) => line === old[index]?.replace(ENDING, ""));
  if (!isAsReviewed) return "the lines are not what was reviewed";
  const endingOf = (line = ""): string => ENDING.exec(line)?.[0] ?? "";
  const [between, last] = [endingOf(old[0]) || endingOf(lines[start - 2]) || "\n", endingOf(old.at(-1))];
  const [before, after] = [lines.slice(0, start - 1).join(""), lines.slice(start - 1 + code.length).join("")];
  if (replacement === "") return encode(bom + (last ? before + after : before.replace(ENDING, "")));
  return encode(bom + before + replacement.split("\n").join(between) + last + after);
}

/** Picks an encoding in which decoding and encoding again gives the same bytes. */
function codecOf(bytes: Buffer): Codec {
  const mark = bytes.length % 2 === 0 ? bytes.toString("hex", 0, 2) : "";
  if (mark === "fffe" || mark === "feff") {
    const ordered = (buffer: Buffer): Buffer => (mark === "feff" ? Buffer.from(buffer).swap16() : buffer);
    return { text: ordered(bytes).toString("utf16le"), encode: (text) => ordered(Buffer.from(text, "utf16le")) };
  }
  if (isUtf8(bytes)) return { text: bytes.toString(), encode: (text) => Buffer.from(text) };
  return { text: bytes.toString("latin1"), encode: (text) => Buffer.from(text, "latin1"), isUnknown: true };
}
