import type { Readable } from "node:stream";
import { type Environment, readEnvironment } from "../../node/environment.ts";
import type { Network, Variables } from "../../ports/platform.ts";
import { Printer, type Screen } from "../terminal/printer.ts";

/** One run of one command. */
export interface CommandContext extends Environment {
  shell: Shell;
  /** For the result alone. */
  out: Printer;
  /** For progress, questions and errors. */
  err: Printer;
}

export function createContext(shell: Shell, fromFile: Variables = {}): CommandContext {
  const { deployment, jobUrl } = readEnvironment(shell.variables, fromFile);
  const [out, err] = [new Printer(shell.stdout, deployment), new Printer(shell.stderr, deployment)];
  return { shell, deployment, jobUrl, out, err };
}

/** What a command uses of its process. Tests pass their own. */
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
