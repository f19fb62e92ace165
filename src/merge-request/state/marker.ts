import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import { redact } from "../../secrets/redact.ts";

const VERSION = 1;
const MARKER = /^\s{0,9}<!-- mergejury:v(\d{1,4}):(\w{1,20}):([\w.-]{1,100})(?: ([\w+/=]+))? -->/;

/** The first line of every comment that the bot writes. `docs/architecture.md` describes the format. */
export interface Marker {
  kind: "report" | "finding" | "note" | "scan";
  /** With `kind`, it names the comment, so that it is never posted twice. */
  key: string;
}

export interface FoundMarker {
  kind: string;
  key: string;
  /** Undefined when there is none, or it is damaged or of a later version. Ask only once the author is checked. */
  data(): unknown;
}

/** Packed data escapes `makeSafe`, so secrets are hidden here. */
export function writeMarker({ kind, key }: Marker, data?: unknown, secrets: readonly string[] = []): string {
  const hide = (_: string, value: unknown): unknown => (typeof value === "string" ? redact(value, secrets) : value);
  const packed =
    data === undefined ? "" : ` ${btoa(strFromU8(deflateSync(strToU8(JSON.stringify(data, hide))), true))}`;
  return `<!-- mergejury:v${VERSION}:${kind}:${key}${packed} -->`;
}

export function readMarker(body: string): FoundMarker | null {
  const [, version, kind, key, packed] = MARKER.exec(body) ?? [];
  if (!kind || !key) return null;
  return { kind, key, data: () => (packed && Number(version) === VERSION ? unpack(packed) : undefined) };
}

function unpack(packed: string): unknown {
  try {
    return JSON.parse(strFromU8(inflateSync(strToU8(atob(packed), true))));
  } catch {
    return undefined;
  }
}
