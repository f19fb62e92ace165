import { HostError, type Variables } from "./platform.ts";

/** Reads a variable that holds extra headers, as a JSON object or as `Name: value` lines. */
export function extraHeaders(variables: Variables, name: string): Record<string, string> {
  const text = variables[name]?.trim();
  if (!text) return {};
  try {
    const pairs = text.startsWith("{")
      ? JSON.parse(text)
      : text.split(/\s*[\r\n]\s*/).map((row) => row.split(/:(.*)/, 2));
    return Object.fromEntries(new Headers(pairs));
  } catch {
    throw new HostError("misconfigured", `${name} is not a set of headers. Write it as {"Header-Name": "value"}.`);
  }
}

/** The wait that a reply asks for, in milliseconds. */
export function retryAfter(headers: Headers | undefined): number | null {
  const value = headers?.get("retry-after");
  if (!value) return null;
  const milliseconds = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(milliseconds) ? null : Math.max(0, milliseconds);
}
