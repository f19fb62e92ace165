import * as z from "zod";
import { HostError, type TokenCheck } from "../../src/ports/platform.ts";
import { nullOnHostError } from "../common/failure.ts";
import type { Client } from "./client.ts";

const tokenSchema = z.object({ scopes: z.array(z.string()), expires_at: z.string().nullish() });

/** Null when GitLab does not describe the token. `problem` says why it cannot be used. */
export async function describeToken(
  client: Client,
): Promise<{ expiresAt: string | null; problem: string | null } | null> {
  const token = await client.get(tokenSchema, "personal_access_tokens/self").catch(nullOnHostError);
  if (!token) return null;
  const problem = `The token has only ${token.scopes.join(", ")}. Create one with the api scope and set GITLAB_TOKEN.`;
  return { expiresAt: token.expires_at?.slice(0, 10) || null, problem: token.scopes.includes("api") ? null : problem };
}

export async function checkToken(client: Client): Promise<TokenCheck> {
  const [account, token] = await Promise.all([client.self(), describeToken(client)]);
  if (token?.problem) throw new HostError("forbidden", token.problem);
  return { account, expiresAt: token?.expiresAt ?? null };
}
