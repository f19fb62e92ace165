/** A bracket would end a Markdown link early. A lone surrogate, from a model's path, cannot be encoded at all. */
export function encodeSegment(segment: string): string {
  const wellFormed = segment.replace(/\p{Surrogate}/gu, "\uFFFD");
  return encodeURIComponent(wellFormed).replaceAll("(", "%28").replaceAll(")", "%29");
}
