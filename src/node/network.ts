import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";
import type { Network, Variables } from "../ports/platform.ts";
import { UsageError } from "./usage-error.ts";

type Fetch = Network["fetch"];

const UNKNOWN_AUTHORITY = /SELF_SIGNED_CERT|UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF_SIGNATURE)/;

/**
 * A `fetch` that honours HTTP_PROXY, HTTPS_PROXY, NO_PROXY and NODE_EXTRA_CA_CERTS in `variables`. It changes nothing
 * global, because the process may be that of a program which calls `review()`.
 */
export async function fetchFor(variables: Variables, send: Fetch): Promise<Fetch> {
  const [httpProxy, httpsProxy] = [readProxy(variables, "HTTP_PROXY"), readProxy(variables, "HTTPS_PROXY")];
  const ca = await readCertificates(variables.NODE_EXTRA_CA_CERTS?.trim());
  const hasProxy = Boolean(httpProxy || httpsProxy);
  const explained: Fetch = (url, init) => send(url, init).catch((error) => Promise.reject(explain(error, hasProxy)));
  if (!hasProxy && !ca) return explained;
  // Loaded only when it is needed, which keeps the start of most commands quick.
  const { EnvHttpProxyAgent } = await import("undici");
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy,
    httpsProxy,
    noProxy: variables.no_proxy ?? variables.NO_PROXY ?? "",
    // Most proxies open a tunnel only to port 443, so plain HTTP is sent without one.
    proxyTunnel: false,
    ...(ca && { connect: { ca }, proxyTls: { ca } }),
  });
  return (url, init) => explained(url, { ...init, dispatcher } as unknown as RequestInit);
}

/** Node says only "fetch failed", with the reason in the last of the error's causes. This says it, and has no cause. */
function explain(error: unknown, hasProxy: boolean): unknown {
  if (!(error instanceof TypeError) || !(error.cause instanceof Error)) return error;
  let reason: NodeJS.ErrnoException = error.cause;
  while (reason.cause instanceof Error) reason = reason.cause;
  const fix = UNKNOWN_AUTHORITY.test(reason.code ?? "")
    ? "; for a private certificate authority, set NODE_EXTRA_CA_CERTS"
    : hasProxy
      ? "; a proxy is set, so check HTTPS_PROXY, HTTP_PROXY and NO_PROXY"
      : "";
  return Object.assign(new TypeError(`${reason.message || reason.code}${fix}`), { code: reason.code });
}

/** Empty if there is none. As in curl, the lower-case name goes first and the scheme may be left out. */
function readProxy(variables: Variables, name: string): string {
  const text = (variables[name.toLowerCase()] ?? variables[name] ?? "").trim();
  const url = text.includes("://") ? text.replace(/^socks5h:/i, "socks5:") : `http://${text}`;
  if (!text) return "";
  if (/^(https?|socks5?):/i.test(url) && URL.canParse(url) && !/%(?![\da-f]{2})/i.test(url)) return url;
  // The value is not quoted, because it may hold a password.
  throw new UsageError(
    `${name} is not a proxy's address. Write it like http://proxy.example.com:3128, with any password percent-encoded.`,
  );
}

/** Node reads the variable only from its own environment, and only at its start. A file named elsewhere is read here. */
async function readCertificates(path: string | undefined): Promise<string[] | null> {
  if (!path || path === process.env.NODE_EXTRA_CA_CERTS?.trim()) return null;
  const refuse = (problem: string): never => {
    throw new UsageError(`NODE_EXTRA_CA_CERTS ${JSON.stringify(path)} ${problem}.`);
  };
  const text = await readFile(path, "utf8").catch(({ code }) => refuse(`cannot be read (${code}). Correct the path`));
  const found = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  return [...rootCertificates, ...(found ?? refuse("holds no certificate. Save the authority's certificate as PEM"))];
}
