import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import { redact } from "../../secrets/redact.ts";

const VERSION = 1;
const MARKER = /^\s{0,9}<!-- mergejury:v\d{1,4}:(\w{1,20}):([\w.-]{1,100})(?: ([\w+/=]+))? -->/;

/** The first line of every comment that the bot writes. `docs/architecture.md` describes the format. */
export interface Marker {
  kind: "report" | "finding" | "note" | "scan" | "verdict";
  /** With `kind`, it names the comment, so that it is never posted twice. */
  key: string;
}

export interface FoundMarker {
  kind: string;
  key: string;
  /** The marker as it is written. */
  text: string;
  /** Undefined when there is none, or it is damaged. Ask only once the author is checked. */
  data(): unknown;
}

/** `makeSafe` cannot read packed data, so secrets are hidden here. */
export function writeMarker(marker: Marker, data?: unknown, secrets: readonly string[] = []): string {
  return packMarker(marker, data === undefined ? data : redactData(data, secrets));
}

export function redactData<Data>(data: Data, secrets: readonly string[]): Data {
  return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? redact(value, secrets) : value)));
}

/** For data that has passed `redactData`. */
export function packMarker({ kind, key }: Marker, data: unknown): string {
  const packed = data === undefined ? "" : ` ${btoa(strFromU8(deflateSync(strToU8(JSON.stringify(data))), true))}`;
  return `<!-- mergejury:v${VERSION}:${kind}:${key}${packed} -->`;
}

/** The marker that opens a comment. */
export function readMarker(body: string): FoundMarker | null {
  const [text, kind, key, packed] = MARKER.exec(body) ?? [];
  if (!text || !kind || !key) return null;
  return { kind, key, text: text.trim(), data: () => (packed ? unpack(packed) : undefined) };
}

/** The first marker outside a quote, for the bot's own comments, in which a person may have typed above it. */
export function findMarker(body: string): FoundMarker | null {
  for (const row of body.split("\n")) {
    const start = row.indexOf("<!-- mergejury:");
    const marker = start < 0 || /^\s*>|`$/.test(row.slice(0, start)) ? null : readMarker(row.slice(start));
    if (marker) return marker;
  }
  return null;
}

/** What a reader sees of a comment. */
export function withoutMarker(body: string): string {
  const marker = findMarker(body);
  return (marker ? body.replaceAll(marker.text, "") : body).trim();
}

/** The same data under another name. */
export function renamedMarker(text: string, { kind, key }: Marker): string {
  return text.replace(/(?<=^<!-- mergejury:v\d+:)\S+/, `${kind}:${key}`);
}

function unpack(packed: string): unknown {
  try {
    return JSON.parse(strFromU8(inflateSync(strToU8(atob(packed), true))));
  } catch {
    return undefined;
  }
}
