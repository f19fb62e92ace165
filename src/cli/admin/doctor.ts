import { type Diagnosis, HostError } from "../../ports/platform.ts";
import { count } from "../../text/strings.ts";
import type { CommandContext } from "../context/context.ts";
import { EXIT } from "../context/exit.ts";
import { administrationFor, hasHostToken } from "../context/hosts.ts";
import type { Printer, Style } from "../terminal/printer.ts";
import { diagnoseModels } from "./models.ts";
import { diagnoseWorker } from "./worker.ts";

const LABELS: Record<Diagnosis["state"], [Style, string]> = {
  ok: ["green", "ok      "],
  failed: ["red", "FAILED  "],
  unknown: ["yellow", "unknown "],
};
const NO_PROJECT = "No project was named. Run: mergejury doctor PROJECT_URL --worker WORKER_URL";
const NO_WORKER: Diagnosis = { subject: "Worker", state: "unknown", detail: "Add --worker WORKER_URL to check it." };
const PILOT: Diagnosis = {
  subject: "Pilot",
  state: "ok",
  detail: "DRY_RUN is on here: review --post posts nothing to the projects that it covers.",
};

export async function doctor(
  context: CommandContext,
  given: string | undefined,
  workerUrl: string | null,
): Promise<number> {
  const { deployment, shell, out } = context;
  const url = given ?? context.jobUrl;
  const host = url ? administrationFor(url, context) : null;
  // With no URL the token cannot be checked. If one is set, that is a failure, so that nobody assumes it works.
  const unnamed: Diagnosis = {
    subject: "Host",
    state: hasHostToken(context) ? "failed" : "unknown",
    detail: NO_PROJECT,
  };
  const parts = await Promise.all([
    host && url
      ? catchHostError("Host", host.diagnose(url, workerUrl, deployment.variables, shell.network))
      : [unnamed],
    workerUrl ? catchHostError("Worker", diagnoseWorker(workerUrl, host, context)) : [NO_WORKER],
    catchHostError("Settings", diagnoseModels(context, workerUrl !== null)),
  ]);
  const found = [...parts.flat(), ...(deployment.dryRun ? [PILOT] : [])];
  for (const diagnosis of found) out.print(render(diagnosis, out));
  const amount = (state: Diagnosis["state"]): number => found.filter((one) => one.state === state).length;
  const unknown = amount("unknown") > 0 ? `, and ${amount("unknown")} could not be made` : "";
  const tally =
    amount("failed") > 0
      ? `${amount("failed")} of ${found.length} checks failed`
      : `${count(amount("ok"), "check")} passed`;
  out.print(`\n${out.paint("bold", `${tally}${unknown}.`)}`);
  return amount("failed") > 0 ? EXIT.failed : EXIT.ok;
}

/** Turns a host error into a failed check, so that the other checks are still shown. */
async function catchHostError(subject: string, diagnosing: Promise<Diagnosis[]>): Promise<Diagnosis[]> {
  try {
    return await diagnosing;
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return [{ subject, state: "failed", detail: error.message }];
  }
}

function render({ subject, state, detail }: Diagnosis, out: Printer): string {
  const [style, label] = LABELS[state];
  const text = out.cleanLine(`${subject.replace(/^[a-z]/, (letter) => letter.toUpperCase())}: ${detail}`);
  return out.paint(style, label) + out.indented(text, label.length).trimStart();
}
