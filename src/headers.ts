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
