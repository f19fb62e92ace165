import type { Anchor } from "../../src/domain/change.ts";
import type { FileContent } from "../../src/domain/content.ts";
import { suggestionBlock } from "../common/suggestion-block.ts";
import type { ListedFile } from "./change.ts";

/**
 * Shows a suggestion as ordinary code where one click would damage the file. GitLab writes UTF-8 and joins lines
 * with LF whatever the file uses, replaces a byte order mark along with line 1, and takes blank text for a deletion.
 */
export async function withoutHarmfulSuggestion(
  body: string,
  anchor: Anchor,
  listed: () => Promise<ListedFile | undefined>,
  read: () => Promise<FileContent | undefined>,
): Promise<string> {
  const block = suggestionBlock(body);
  if (!block) return body;
  const { lines } = block;

  async function dropsBom(): Promise<boolean> {
    const file = await listed();
    // Only GitLab's own diff shows the mark.
    return !file || file.withheld || file.hasBom;
  }

  // A diff shows neither the encoding nor the line endings of the rest of the file.
  const content = await read();
  const isHarmful =
    content?.kind !== "text" ||
    content.encoding !== undefined ||
    (lines.length > 0 && !lines.join("").trim()) ||
    (lines.length > 1 && content.text.includes("\r\n")) ||
    (anchor.start.newLine === 1 && (await dropsBom()));
  return isHarmful ? block.asPlainCode : body;
}
