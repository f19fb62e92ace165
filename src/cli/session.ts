import { ADMINISTRATIONS } from "../../platforms/administrations.ts";
import { PLATFORMS } from "../../platforms/index.ts";
import { type Deployment, readDeployment } from "../config/deployment.ts";
import type { Variables } from "../platform.ts";
import type { Shell } from "./shell.ts";
import { Printer } from "./terminal/printer.ts";

/** Azure Pipelines passes on the macro of an undefined variable as it was written. */
const UNSET = /^\s*(\$\([\w.]+\))?\s*$/;

/** One run of one command. */
export interface Session {
  shell: Shell;
  deployment: Deployment;
  /** The address of the merge request that this CI job is for. */
  jobUrl: string | null;
  /** For the result alone. */
  out: Printer;
  /** For progress, questions and errors. */
  err: Printer;
}

/** A secrets file goes before the environment, and that before what a CI job implies. */
export function openSession(shell: Shell, fromFile: Variables = {}): Session {
  const given = { ...withValues(shell.variables), ...withValues(fromFile) };
  const job = ADMINISTRATIONS.map((administration) => administration.detectJob(given)).find(Boolean);
  const deployment = readDeployment({ ...job?.implied, ...given }, PLATFORMS);
  const [out, err] = [new Printer(shell.stdout, deployment), new Printer(shell.stderr, deployment)];
  return { shell, deployment, jobUrl: job?.url ?? null, out, err };
}

function withValues(variables: Variables): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => !UNSET.test(value ?? "")));
}
