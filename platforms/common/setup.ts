import pLimit from "p-limit";
import { type Diagnosis, HostError, type WebhookChange } from "../../src/ports/platform.ts";

const PROJECTS_AT_ONCE = 3;

/** A diagnosis without its subject. */
export type CheckResult = Omit<Diagnosis, "subject">;

export const ok = (detail: string): CheckResult => ({ state: "ok", detail });
export const failed = (detail: string): CheckResult => ({ state: "failed", detail });
export const unknown = (detail: string): CheckResult => ({ state: "unknown", detail });

export interface Checklist {
  readonly results: Diagnosis[];
  /** What is being checked. A request that fails is reported under it. */
  subject: string;
  add(result: CheckResult, subject?: string): void;
}

/** Stops at the first request that fails, as the rest would fail for the same reason. */
export async function runChecks(subject: string, checks: (list: Checklist) => Promise<void>): Promise<Diagnosis[]> {
  const list: Checklist = {
    results: [],
    subject,
    add: (result, subject = list.subject) => void list.results.push({ subject, ...result }),
  };
  await checks(list).catch((error) => {
    if (!(error instanceof HostError)) throw error;
    list.add(failed(error.message));
  });
  return list.results;
}

/** Where a host sends its webhooks. `workerUrl` may already end with the route. */
export function webhookUrl(workerUrl: string, route: string): string {
  const base = workerUrl.trim().replace(/\/+$/, "");
  return base.endsWith(route) ? base : base + route;
}

/** Whether a webhook's URL is this Worker's, or with null any Worker's. */
export function callsWorker(url: string, workerUrl: string | null, route: string): boolean {
  const plain = url.trim().replace(/\/+$/, "");
  return workerUrl === null ? plain.split("?")[0]?.endsWith(route) === true : plain === webhookUrl(workerUrl, route);
}

/** Changes the webhooks of many projects, a few at a time. A project that fails does not stop the others. */
export async function changeEach<T>(
  projects: readonly T[],
  nameOf: (project: T) => string,
  change: (project: T) => Promise<WebhookChange[]>,
): Promise<WebhookChange[]> {
  const results = await pLimit(PROJECTS_AT_ONCE).map(projects, (project) =>
    change(project).catch((error): WebhookChange[] => {
      if (!(error instanceof HostError)) throw error;
      return [{ target: nameOf(project), action: "failed", detail: error.message }];
    }),
  );
  return results.flat();
}
