import { UsageError } from "../../node/usage-error.ts";
import type { WebhookChange } from "../../ports/platform.ts";
import { count } from "../../text/strings.ts";
import type { CommandContext } from "../context/context.ts";
import { EXIT } from "../context/exit.ts";
import { administrationFor } from "../context/hosts.ts";

export async function setup(context: CommandContext, url: string, workerUrl: string, dryRun: boolean): Promise<number> {
  const { deployment, shell, out } = context;
  const administration = administrationFor(url, context);
  const changes = await administration.ensureWebhooks(url, workerUrl, dryRun, deployment.variables, shell.network);
  if (changes.length > 0) {
    return report(context, changes, dryRun, "To prove that it works, run mergejury doctor with the same arguments.");
  }
  out.say("The token sees no project there. Check the address, and the token's role.");
  return EXIT.failed;
}

export async function removeWebhooks(
  context: CommandContext,
  url: string,
  workerUrl: string,
  dryRun: boolean,
): Promise<number> {
  const { deployment, shell, out } = context;
  const administration = administrationFor(url, context);
  const changes = await administration.removeWebhooks?.(url, workerUrl, dryRun, deployment.variables, shell.network);
  if (!changes) throw new UsageError("This host's webhooks cannot be removed from here. Delete them in its settings.");
  if (changes.length > 0) return report(context, changes, dryRun, "The bot's comments stay where they are.");
  // Azure DevOps lists no hooks to an account that may not manage them, and reports no error.
  out.say(`Nothing was removed: the token sees no webhook there that calls ${workerUrl}.`);
  out.say("If there is one, use a token that may manage webhooks, and the address that was given to setup.");
  return EXIT.ok;
}

function report({ out }: CommandContext, changes: WebhookChange[], dryRun: boolean, onSuccess: string): number {
  for (const { action, target, detail } of changes) {
    const label =
      action === "failed" ? out.paint("red", "FAILED") : out.paint("green", dryRun ? `to be ${action}` : action);
    out.print(`${label} ${out.cleanLine(`${target}: ${detail}`)}`);
  }
  const failures = changes.filter(({ action }) => action === "failed").length;
  if (failures > 0) out.say(`${failures} of ${count(changes.length, "webhook")} failed. Setup is safe to repeat.`);
  else out.say(dryRun ? "Nothing was changed. Run it again without --dry-run." : onSuccess);
  return failures > 0 ? EXIT.failed : EXIT.ok;
}
