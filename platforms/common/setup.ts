import { type Diagnosis, HostError, type Variables } from "../../src/ports/platform.ts";

/** A diagnosis without its subject. */
export type CheckResult = Omit<Diagnosis, "subject">;

export const ok = (detail: string): CheckResult => ({ state: "ok", detail });
export const failed = (detail: string): CheckResult => ({ state: "failed", detail });
export const unknown = (detail: string): CheckResult => ({ state: "unknown", detail });

/** Where a host sends its webhooks. `workerUrl` may already end with the route. */
export function webhookUrl(workerUrl: string, route: string): string {
  const base = workerUrl.trim().replace(/\/+$/, "");
  return base.endsWith(route) ? base : base + route;
}

export function webhookSecret(variables: Variables, name: string): string {
  const secret = variables[name]?.trim();
  if (secret) return secret;
  throw new HostError("misconfigured", `${name} is not set. Set it to the value that the Worker has.`);
}
