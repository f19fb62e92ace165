const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,}|>{3,}(?=\s*$))/;
const HTML_BLOCK = /^ {0,3}<(pre|code|blockquote|!--)/i;
const INVISIBLE = /[\u200B\u2060\uFEFF]/g;

/** A comment's lines as a reader sees them, with those in quotes and code made empty. */
export function spokenLines(body: string): string[] {
  let isEnd: ((line: string) => boolean) | null = null;
  return body.split(/\r\n|[\r\n]/).map((raw) => {
    if (isEnd) {
      if (isEnd(raw)) isEnd = null;
      return "";
    }
    const [fence, tag] = [FENCE.exec(raw)?.[1], HTML_BLOCK.exec(raw)?.[1]?.toLowerCase()];
    const closer = tag === "!--" ? "-->" : `</${tag}>`;
    if (fence) isEnd = (line) => line.trim().startsWith(fence) && /^(`+|~+|>+)$/.test(line.trim());
    else if (tag && !raw.toLowerCase().includes(closer)) isEnd = (line) => line.toLowerCase().includes(closer);
    if (fence || tag || /^( {4}| {0,3}[\t>])/.test(raw)) return "";
    return raw
      .replace(INVISIBLE, "")
      .replace(/&nbsp;|\s/g, " ")
      .trim();
  });
}
