import type { Anchor } from "../../src/domain/change.ts";
import { suggestionBlock } from "../common/suggestion-block.ts";
import type { AzureRepository } from "./repository.ts";

const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

/**
 * Shows a suggestion as ordinary code where one click might not give the intended file. The host replaces a span of
 * characters, so an empty one leaves a blank line. Nothing documents which ending it gives to new lines, which
 * encoding it writes, or whether a byte order mark counts in the offsets of line 1.
 */
export async function withoutHarmfulSuggestion(
  body: string,
  { path, start }: Anchor,
  head: string,
  repository: AzureRepository,
): Promise<string> {
  const block = suggestionBlock(body);
  if (!block) return body;

  async function mayHaveBom(): Promise<boolean> {
    const bytes = (await repository.download(head, path))?.bytes;
    return !bytes || BYTE_ORDER_MARK.every((byte, at) => bytes[at] === byte);
  }

  const content = (await repository.readFiles(head, [path])).get(path);
  const isHarmful =
    content?.kind !== "text" ||
    content.encoding !== undefined ||
    block.lines.length === 0 ||
    (block.lines.length > 1 && content.text.includes("\r\n")) ||
    (start.newLine === 1 && (await mayHaveBom()));
  return isHarmful ? block.asPlainCode : body;
}
