import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { createSecureContext } from "node:tls";
import type { RequestHandler } from "msw";
import { createAuthority } from "./certificates.ts";
import { answer, type Served } from "./serve.ts";

export interface SandboxProxy extends Served {
  /** What sends a process through it, and makes it trust the hosts behind it. */
  variables: { HTTP_PROXY: string; HTTPS_PROXY: string; NODE_EXTRA_CA_CERTS: string };
  /** If set, a tunnel is opened only for this `user:password`. */
  credentials?: string;
}

/**
 * A proxy on loopback. Behind it, every host has a certificate from a private authority and is answered by `handlers`.
 * It opens no connection of its own.
 */
export async function startProxy(handlers: RequestHandler[]): Promise<SandboxProxy> {
  const authority = createAuthority();
  const folder = mkdtempSync(join(tmpdir(), "mergejury-"));
  writeFileSync(join(folder, "authority.pem"), authority.certificate);
  const listener = (origin: (host: string) => string) => (incoming, outgoing) =>
    answer(proxy, incoming, outgoing, origin(incoming.headers.host)).catch(() => outgoing.destroy());
  // An idle connection stays open, so that none closes just as a request is sent on it.
  const hosts = createSecureServer(
    { keepAliveTimeout: 0, SNICallback: (host, done) => done(null, createSecureContext(authority.issue(host))) },
    listener((host) => `https://${host}`),
  );
  const tunnels = new Set<Duplex>();
  // Without a tunnel, the request line holds the whole address.
  const server = createServer(listener(() => ""));
  server.on("connect", ({ url, headers }, socket) => {
    tunnels.add(socket.on("error", () => undefined));
    const isKnown = !proxy.credentials || headers["proxy-authorization"] === `Basic ${btoa(proxy.credentials)}`;
    if (!isKnown || !url.endsWith(":443")) return void socket.end(`HTTP/1.1 ${isKnown ? 403 : 407} No\r\n\r\n`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    hosts.emit("connection", socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const proxy: SandboxProxy = {
    url,
    variables: { HTTP_PROXY: url, HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: join(folder, "authority.pem") },
    handlers,
    requests: [],
    interfere: () => undefined,
    async stop() {
      for (const socket of tunnels) socket.destroy();
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  return proxy;
}
