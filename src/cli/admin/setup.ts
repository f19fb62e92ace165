import { count } from "../../text/strings.ts";
import type { CommandContext } from "../context/context.ts";
import { EXIT } from "../context/exit.ts";
import { administrationFor } from "../context/hosts.ts";

export async function setup(context: CommandContext, url: string, workerUrl: string, dryRun: boolean): Promise<number> {
  const { deployment, shell, out } = context;
  const administration = administrationFor(url, context);
  const changes = await administration.ensureWebhooks(url, workerUrl, dryRun, deployment.variables, shell.network);
  for (const { action, target, detail } of changes) {
    const label =
      action === "failed" ? out.paint("red", "FAILED") : out.paint("green", dryRun ? `to be ${action}` : action);
    out.print(`${label} ${out.cleanLine(`${target}: ${detail}`)}`);
  }
  const failures = changes.filter(({ action }) => action === "failed").length;
  if (changes.length === 0) out.say("The token sees no project there. Check the address, and the token's role.");
  else if (failures > 0) out.say(`${failures} of ${count(changes.length, "webhook")} failed. Setup is safe to repeat.`);
  else if (dryRun) out.say("Nothing was changed. Run it again without --dry-run.");
  else out.say("To prove that it works, run mergejury doctor with the same arguments.");
  return failures > 0 || changes.length === 0 ? EXIT.failed : EXIT.ok;
}
