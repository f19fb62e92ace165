import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { getResponse, type RequestHandler } from "msw";
import type { Interference } from "./worker.ts";

export interface Served {
  /** The origin, on loopback. Create the fakes with it as their `url`, then add their handlers. */
  url: string;
  handlers: RequestHandler[];
  /** Every request that it got, as `METHOD url`. */
  requests: string[];
  interfere: Interference;
  stop(): Promise<void>;
}

/** Serves msw handlers over real HTTP, for a client in another process. Replies stream, and a hang-up aborts. */
export async function serve(handlers: RequestHandler[] = []): Promise<Served> {
  const server = createServer((incoming, outgoing) => {
    answer(served, incoming, outgoing).catch(() => outgoing.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const served: Served = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    handlers,
    requests: [],
    interfere: () => undefined,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  return served;
}

export async function answer(
  served: Served,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  origin = served.url,
): Promise<void> {
  const hangUp = new AbortController();
  outgoing.on("close", () => outgoing.writableFinished || hangUp.abort());
  const { method = "GET" } = incoming;
  const body = await buffer(incoming);
  const request = new Request(origin + incoming.url, {
    method,
    headers: Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]),
    body: body.length > 0 ? body : undefined,
    signal: hangUp.signal,
  });
  served.requests.push(`${method} ${request.url}`);
  const pass = async () =>
    (await getResponse(served.handlers, request)) ?? new Response("No such route", { status: 404 });
  const response = await ((await served.interfere(request, pass)) ?? pass());
  if (response.type === "error") throw new Error("The handler dropped the connection.");
  outgoing.writeHead(response.status, [...response.headers].flat()).flushHeaders();
  await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing);
}
