import type { Readable } from "node:stream";
import { ADMINISTRATIONS } from "../../../platforms/administrations.ts";
import { PLATFORMS } from "../../../platforms/index.ts";
import { type Deployment, readDeployment } from "../../config/deployment.ts";
import type { Network, Variables } from "../../ports/platform.ts";
import { Printer, type Screen } from "../terminal/printer.ts";

/** Azure Pipelines passes on the macro of an undefined variable as it was written. */
const UNSET = /^\s*(\$\([\w.]+\))?\s*$/;

/** One run of one command. */
export interface CommandContext {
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
export function createContext(shell: Shell, fromFile: Variables = {}): CommandContext {
  const given = { ...withValues(shell.variables), ...withValues(fromFile) };
  const job = ADMINISTRATIONS.map((administration) => administration.detectJob(given)).find(Boolean);
  const deployment = readDeployment({ ...job?.implied, ...given }, PLATFORMS);
  const [out, err] = [new Printer(shell.stdout, deployment), new Printer(shell.stderr, deployment)];
  return { shell, deployment, jobUrl: job?.url ?? null, out, err };
}

function withValues(variables: Variables): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => !UNSET.test(value ?? "")));
}

/** All that a command needs of its process, so that it can be run without one. */
export interface Shell {
  cwd: string;
  home: string;
  variables: Variables;
  stdin: Readable & { isTTY?: boolean };
  stdout: Screen;
  stderr: Screen;
  /** Its signal fires on Ctrl-C. */
  network: Required<Network>;
}
