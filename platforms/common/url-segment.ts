import { wellFormed } from "../../src/text/strings.ts";

/** A bracket would end a Markdown link early. A lone surrogate, from a model's path, cannot be encoded at all. */
export function encodeSegment(segment: string): string {
  return encodeURIComponent(wellFormed(segment)).replaceAll("(", "%28").replaceAll(")", "%29");
}
