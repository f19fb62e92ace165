import { HIDDEN } from "./hidden.ts";

/** What a host, or a script that reads the raw comment, might act on even inside a fence. */
const ACTIVE = /<(?=!--|\/?details)|@(?=<)|[#!](?=\d)|#(?=\s+FIX_LIST|#vso\[|#\[)|`(?=``)|(?<=Merge gate|Verdict):/gi;

/** A string that JSON, YAML 1.1 and YAML 1.2 all read back exactly, and that posting leaves as it is. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(HIDDEN, unicodeEscapes).replace(ACTIVE, unicodeEscapes);
}

function unicodeEscapes(text: string): string {
  const units = text.split("");
  return units.map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
}
