import { withoutBom } from "../text/strings.ts";

export const MAX_FILE_BYTES = 1024 * 1024;

/** The most diff text that one review holds; an adapter marks the files past it `too-large`. */
export const MAX_CHANGE_BYTES = 8 * 1024 * 1024;

export type FileContent = { kind: "text"; text: string } | { kind: "binary" | "lfs" | "too-large" };

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;

/** Reads a blob as people save it: UTF-8 or UTF-16, with or without a byte order mark. Line endings are kept. */
export function decodeContent(bytes: Uint8Array): FileContent {
  if (bytes.length > MAX_FILE_BYTES) return { kind: "too-large" };
  return contentOf(new TextDecoder(encodingOf(bytes)).decode(bytes));
}

/** The same as `decodeContent`, for text that a host has already decoded. */
export function contentOf(text: string): FileContent {
  if (text.length > MAX_FILE_BYTES) return { kind: "too-large" };
  if (text.includes("\0")) return { kind: "binary" };
  if (text.length < 1024 && LFS_POINTER.test(text)) return { kind: "lfs" };
  return { kind: "text", text: withoutBom(text) };
}

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return "utf-8";
}
