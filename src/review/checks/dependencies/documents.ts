import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";

type Table = Record<string, unknown>;

/** Each of these throws on a text that is not of its format. */
export const json = (text: string): unknown => JSON.parse(text);
export const toml = (text: string): unknown => parseToml(text, { integersAsBigInt: "asNeeded" });
/** Every value stays a string, so that the version `1.10` is not read as 1.1. */
export const yaml = (text: string): unknown =>
  parseYaml(text, { schema: "failsafe", uniqueKeys: false, logLevel: "error" });

/** Null if reading throws. */
export function attempt<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** The value under these keys; undefined where the document has another shape. */
export function field(document: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), document);
}

export function entriesAt(document: unknown, ...keys: string[]): [string, unknown][] {
  const value = field(document, ...keys);
  return isTable(value) ? Object.entries(value) : [];
}

export function itemsAt(document: unknown, ...keys: string[]): unknown[] {
  const value = field(document, ...keys);
  return Array.isArray(value) ? value : [];
}

export function stringsAt(document: unknown, ...keys: string[]): string[] {
  return itemsAt(document, ...keys).filter((item) => typeof item === "string");
}

export function stringAt(document: unknown, ...keys: string[]): string | undefined {
  const value = field(document, ...keys);
  return typeof value === "string" ? value : undefined;
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
