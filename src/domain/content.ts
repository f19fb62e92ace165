import { withoutBom } from "../text/strings.ts";
import { byteString, decodeAs, detectEncoding, type Encoding } from "./encoding.ts";

export const MAX_FILE_BYTES = 1024 * 1024;

/** The most diff text that one review holds; an adapter marks the files past it `too-large`. */
export const MAX_CHANGE_BYTES = 8 * 1024 * 1024;

export interface TextContent {
  kind: "text";
  text: string;
  /** Absent for UTF-8. */
  encoding?: Encoding;
  /** One character for each byte, when the encoding had to be detected. Lines are compared by these. */
  bytes?: string;
}

export type FileContent = TextContent | { kind: "binary" | "lfs" | "too-large" };

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;

/** Reads a blob as people save it: UTF-8, UTF-16 with a byte order mark, or an older encoding. Line endings are kept. */
export function decodeContent(bytes: Uint8Array): FileContent {
  if (bytes.length > MAX_FILE_BYTES) return { kind: "too-large" };
  const name = encodingOf(bytes);
  if (name === "utf-8" && bytes.includes(0)) return { kind: "binary" };
  const content = contentOf(new TextDecoder(name).decode(bytes));
  if (content.kind !== "text") return content;
  if (name !== "utf-8") return { ...content, encoding: { name, certain: true } };
  if (!content.text.includes("\uFFFD") || isUtf8(bytes)) return content;
  const raw = byteString(bytes).replace(/^\xef\xbb\xbf/, "");
  return { kind: "text", ...decodeAs(raw, detectEncoding(raw)), bytes: raw };
}

/** The same as `decodeContent`, for text that a host has already decoded. */
export function contentOf(text: string): FileContent {
  if (text.length > MAX_FILE_BYTES) return { kind: "too-large" };
  if (text.includes("\0")) return { kind: "binary" };
  if (text.length < 1024 && LFS_POINTER.test(text)) return { kind: "lfs" };
  return { kind: "text", text: withoutBom(text) };
}

function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return "utf-8";
}
