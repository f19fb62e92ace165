import { HostError, type Variables } from "../../src/ports/platform.ts";

/** A new and an old secret in one variable. Parts under 16 characters are a passphrase's words, too weak to accept alone. */
const TWO_SECRETS = /^([^\s,]{16,})[\s,]+([^\s,]{16,})$/;

/** The secrets that a delivery may carry: first the one to give the host, then those that it replaces. */
export function acceptedSecrets(variables: Variables, name: string): string[] {
  const current = variables[name]?.trim();
  if (!current) return [];
  const halves = TWO_SECRETS.exec(current)?.slice(1) ?? [];
  return [...halves, current, variables[`${name}_PREVIOUS`]?.trim() ?? ""].filter(Boolean);
}

export function webhookSecret(variables: Variables, name: string): string {
  const [secret] = acceptedSecrets(variables, name);
  if (secret) return secret;
  throw new HostError("misconfigured", `${name} is not set. Set it to the value that your Worker or server has.`);
}
