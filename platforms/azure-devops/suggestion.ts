import type { Anchor } from "../../src/domain/change.ts";
import { suggestionBlock } from "../common/suggestion-block.ts";
import type { AzureRepository } from "./repository.ts";

const BYTE_ORDER_MARKS = [
  [0xef, 0xbb, 0xbf],
  [0xff, 0xfe],
  [0xfe, 0xff],
];

/**
 * Shows a suggestion as ordinary code where one click might not give the intended file. The host replaces a span of
 * characters, so an empty one leaves a blank line. Nothing documents which ending it gives to new lines, or whether
 * a byte order mark counts in the offsets of line 1.
 */
export async function withoutHarmfulSuggestion(
  body: string,
  { path, start }: Anchor,
  head: string,
  repository: AzureRepository,
): Promise<string> {
  const block = suggestionBlock(body);
  if (!block) return body;

  async function mayMixEndings(): Promise<boolean> {
    const content = (await repository.readFiles(head, [path])).get(path);
    return content?.kind !== "text" || content.text.includes("\r\n");
  }

  async function mayHaveBom(): Promise<boolean> {
    const bytes = (await repository.download(head, path))?.bytes;
    return !bytes || BYTE_ORDER_MARKS.some((mark) => mark.every((byte, at) => bytes[at] === byte));
  }

  const isHarmful =
    block.lines.length === 0 ||
    (block.lines.length > 1 && (await mayMixEndings())) ||
    (start.newLine === 1 && (await mayHaveBom()));
  return isHarmful ? block.asPlainCode : body;
}
