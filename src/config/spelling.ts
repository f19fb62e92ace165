import { truncate } from "../text/strings.ts";

/** The form in which names are compared: `maxThreads`, `Max-Threads` and `max_threads` are one. */
export function normalizedName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

export function knownName<Name extends string>(written: string, names: readonly Name[]): Name | undefined {
  return names.find((name) => normalizedName(name) === normalizedName(written));
}

/** The fix for a name that is not one of `names`. */
export function spellingFix(written: string, names: readonly string[]): string {
  const nearest = nearestName(written, names);
  return nearest ? `Did you mean \`${nearest}\`?` : `Use one of: ${names.join(", ")}.`;
}

/** The name that `written` is a misspelling of, if any. */
export function nearestName(written: string, names: readonly string[]): string | undefined {
  const typed = normalizedName(written.slice(0, 60));
  const [nearest] = names
    .map((name) => ({ name, distance: editDistance(typed, normalizedName(name)) }))
    .filter(({ name, distance }) => distance <= Math.min(2, typed.length / 2) || isStem(typed, normalizedName(name)))
    .sort((a, b) => a.distance - b.distance);
  return nearest?.name;
}

/** Someone's own text, short and on one line, for a message. */
export function quoted(text: string): string {
  return `\`${truncate(text, 60).replace(/[\s`]+/g, " ")}\``;
}

function isStem(typed: string, name: string): boolean {
  return typed.length >= 4 && (name.startsWith(typed) || typed.startsWith(name));
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
