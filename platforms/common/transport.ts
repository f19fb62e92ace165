import pLimit from "p-limit";
import { retryAfter } from "../../src/ports/headers.ts";
import { failedWith, HostError, type Network } from "../../src/ports/platform.ts";
import { RETRY, retryDelay } from "../../src/ports/retry.ts";
import { createDeadline, withBodyDeadline } from "./deadline.ts";

/** Cloudflare runs six requests at once. More wait here, so that their timeout does not start while they queue. */
const CONNECTIONS = 6;
const MAX_REPLY_BYTES = 24 * 1024 * 1024;
/** How a patient network waits after a 429. */
const RATE_LIMIT = { waitsMs: Array<number>(5).fill(60_000), longestMs: 300_000 };

export interface HostRequest {
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: string;
  /** Whether sending it twice is harmless. By default, everything but a POST is. */
  repeatable?: boolean;
  maxBytes?: number;
  /** Node's `fetch` sends its mode as `Sec-Fetch-Mode`, which no header can override. */
  mode?: "same-origin";
}

export interface HostReply {
  status: number;
  headers: Headers;
  /** Null when the body is longer than `maxBytes`. */
  bytes: Uint8Array | null;
}

/** Both methods throw for a redirect, a 429, an outage and a lost connection. Other statuses are returned. */
export interface Transport {
  send(request: HostRequest): Promise<HostReply>;
  /** Leaves the body unread, for archives. */
  stream(request: HostRequest): Promise<Response>;
}

export interface HostNetwork extends Network {
  /** Waits out the host's rate limit, where a job would give up and try again later. */
  patient?: boolean;
}

export interface TransportOptions {
  /** The host's name in messages. */
  label: string;
  /** Credentials go to this URL's origin and nowhere else. */
  baseUrl: string;
  headers: () => Record<string, string> | Promise<Record<string, string>>;
  /** `location` comes without its query, which may hold a gateway's secret. */
  explainRedirect: (location: string, requestUrl: string) => HostError;
  network: HostNetwork;
}

export function createTransport(options: TransportOptions): Transport {
  const { label, network } = options;
  const origin = new URL(options.baseUrl).origin;
  const limit = pLimit(CONNECTIONS);
  let pause: Promise<void> | undefined;

  async function attempt<T>(request: HostRequest, read: (response: Response) => Promise<T>): Promise<T> {
    const headers = { ...(await options.headers()), ...request.headers };
    const outage = (request.repeatable ?? request.method !== "POST") ? "unavailable" : "uncertain";
    await pause;
    const deadline = createDeadline(network.signal);
    try {
      const response = await limit(() => {
        const { url, method, body, mode } = request;
        const signal = deadline.start();
        return network.fetch(url, { method, headers, body, redirect: "manual", signal, ...(mode && { mode }) });
      });
      const retryAfterMs = retryAfter(response.headers);
      const failure = failureOf(request, response, outage, retryAfterMs);
      if (failure) {
        response.body?.cancel().catch(() => undefined);
        throw failure;
      }
      // Azure DevOps also sends `Retry-After` with a success, to delay the next request.
      if (retryAfterMs) pause = network.sleep(Math.min(retryAfterMs, RETRY.hostRequest.longestMs));
      const resetMs = network.patient ? untilReset(response.headers) : null;
      if (resetMs) pause = network.sleep(resetMs);
      return await read(response);
    } catch (error) {
      network.signal?.throwIfAborted();
      if (error instanceof HostError) throw error;
      const cause = error instanceof Error ? error.message : String(error);
      throw new HostError(
        outage,
        `${label} at ${origin} did not answer (${cause}). Check its URL and that it can be reached.`,
      );
    } finally {
      deadline.end();
    }
  }

  function failureOf(
    request: HostRequest,
    response: Response,
    outage: "unavailable" | "uncertain",
    retryAfterMs: number | null,
  ): HostError | null {
    const { status } = response;
    if (status === 429)
      return new HostError("throttled", `${label} is limiting requests (429).`, retryAfterMs ?? 60_000);
    // A 501 is a refusal: nothing was saved, and asking again will not help.
    if ((status >= 500 && status !== 501) || status === 408)
      return new HostError(outage, `${label} answered ${status}.`, retryAfterMs);
    if (status < 300 || status >= 400) return null;
    return options.explainRedirect(response.headers.get("location")?.split(/[?#]/)[0] || "no address", request.url);
  }

  async function withRetries<T>(request: HostRequest, read: (response: Response) => Promise<T>): Promise<T> {
    if (new URL(request.url).origin !== origin) {
      throw new HostError(
        "misconfigured",
        `${label} pointed away from ${origin}, and the token goes nowhere else. Configure the server's own URL.`,
      );
    }
    for (let failures = 1; ; failures++) {
      try {
        return await attempt(request, read);
      } catch (error) {
        if (!failedWith(error, "throttled", "unavailable")) throw error;
        const policy = network.patient && error.failure === "throttled" ? RATE_LIMIT : RETRY.hostRequest;
        const waitMs = retryDelay(policy, failures, error.retryAfterMs);
        if (waitMs === null) throw error;
        await network.sleep(waitMs);
      }
    }
  }

  return {
    stream: (request) => withRetries(request, async (response) => withBodyDeadline(response, network.signal)),
    send: (request) =>
      withRetries(request, async (response) => ({
        status: response.status,
        headers: response.headers,
        bytes: await readBounded(response, request.maxBytes ?? MAX_REPLY_BYTES),
      })),
  };
}

/** How long until the rate limit starts again, if the requests in flight could use up what is left of it. */
function untilReset(headers: Headers): number | null {
  const [remaining, reset] = [headers.get("ratelimit-remaining"), Number(headers.get("ratelimit-reset"))];
  if (!remaining || !reset || !(Number(remaining) < CONNECTIONS)) return null;
  return Math.min(Math.max(reset * 1000 - Date.now(), 1000), 60_000);
}

async function readBounded(response: Response, maxBytes: number): Promise<Uint8Array | null> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  const reader = response.body?.getReader();
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    length += part.value.length;
    if (length > maxBytes) {
      // Not awaited: cancelling one branch of a cloned response waits for the other.
      reader?.cancel().catch(() => undefined);
      return null;
    }
    chunks.push(part.value);
  }
  const bytes = new Uint8Array(length);
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}
