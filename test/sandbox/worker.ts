import { getResponse, type RequestHandler } from "msw";
import type { Delivery } from "./fake-host.ts";

export interface LogLine {
  message: string;
  [field: string]: unknown;
}

/** May answer in a fake's place, or act before or after it. */
export type Interference = (
  request: Request,
  pass: () => Promise<Response>,
) => Promise<Response> | Response | undefined;

export interface WorkerOptions {
  variables: Record<string, string>;
  /** All that the Worker can reach. */
  handlers: RequestHandler[];
}

/** The bot: in workerd, under `mergejury serve`, or in this process. */
export interface SandboxWorker {
  logs: LogLine[];
  /** Every request that it made, as `METHOD url`. */
  requests: string[];
  interfere: Interference;
  fetch(path: string, init?: RequestInit): Promise<Response>;
  deliver(delivery: Delivery): Promise<Response>;
  /** Resolves when all accepted work is done. */
  settle(): Promise<void>;
  stop(): Promise<void>;
}

export function requestOf({ headers, body }: Delivery): RequestInit {
  return { method: "POST", headers, body };
}

export async function answerWith(handlers: RequestHandler[], request: Request): Promise<Response> {
  return (await getResponse(handlers, request)) ?? new Response("No such server", { status: 502 });
}

/** Each merge request's latest line says how many of its jobs are waiting. */
export function isIdle(logs: LogLine[], accepted: number): boolean {
  const waiting = new Map(logs.filter((line) => "waiting" in line).map((line) => [line.mergeRequest, line.waiting]));
  const stored = logs.filter(({ message }) => message === "event stored").length;
  return stored >= accepted && [...waiting.values()].every((count) => count === 0);
}

export function parseLogLine(line: string): LogLine {
  try {
    return JSON.parse(line);
  } catch {
    return { message: "runtime", line };
  }
}
