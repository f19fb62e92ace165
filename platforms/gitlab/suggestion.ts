import type { Anchor } from "../../src/domain/change.ts";
import type { FileContent } from "../../src/domain/content.ts";
import { suggestionBlock } from "../common/suggestion-block.ts";
import type { ListedFile } from "./change.ts";

/**
 * Shows a suggestion as ordinary code where one click would damage the file. GitLab joins its lines with LF whatever
 * the file uses, replaces a byte order mark along with line 1, and takes blank text for a deletion.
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

  async function mixesEndings(): Promise<boolean> {
    const file = await listed();
    if (file && !file.withheld) return file.hasCrlf;
    const content = await read();
    return content?.kind !== "text" || content.text.includes("\r\n");
  }

  const isHarmful =
    (lines.length > 0 && !lines.join("").trim()) ||
    (anchor.start.newLine === 1 && (await dropsBom())) ||
    (lines.length > 1 && (await mixesEndings()));
  return isHarmful ? block.asPlainCode : body;
}
