import { spawnSync } from "node:child_process";
import { isCancel, select } from "@clack/prompts";
import type { Finding } from "../../domain/finding.ts";
import type { CommandContext } from "../context/context.ts";
import { renderFinding } from "../terminal/finding.ts";

export type Choice = "apply" | "edit" | "leave" | "stop";

/** Shows one finding and asks what to do. It does not ask if the only choice is to leave it. */
export async function askAbout(finding: Finding, hasFile: boolean, context: CommandContext): Promise<Choice> {
  const { shell, err } = context;
  const offers: { value: Choice; label: string }[] = [];
  if (hasFile && finding.replacement !== null) offers.push({ value: "apply", label: "Apply the replacement" });
  if (hasFile) offers.push({ value: "edit", label: `Open it in ${editorOf(context)} afterwards` });
  if (offers.length === 0) return "leave";
  err.print(`\n${renderFinding(err.cleanAll(finding), err)}`);
  const choice = await select<Choice>({
    message: "What should be done about this one?",
    options: [{ value: "leave", label: "Leave it" }, ...offers, { value: "stop", label: "Leave it and all the rest" }],
    input: shell.stdin,
    output: shell.stderr,
    signal: shell.network.signal,
  });
  return isCancel(choice) ? "stop" : choice;
}

/** False when the editor could not be run. The path never passes through a shell's parser. */
export function edit(file: string, line: number, context: CommandContext): boolean {
  const editor = editorOf(context);
  const takesLine = /(?:^|\/)(?:n?vim?|nano|emacs(?:client)?|micro|kak)(?: |$)/.test(editor);
  const operands = takesLine ? [`+${line}`, file] : [file];
  // The editor draws on standard error, because standard output may be a pipe.
  const options = { stdio: [0, 2, 2], env: context.shell.variables };
  const { status } =
    process.platform === "win32"
      ? spawnSync(editor, operands, options)
      : spawnSync("/bin/sh", ["-c", `${editor} "$@"`, editor, ...operands], options);
  return status === 0;
}

function editorOf({ deployment: { variables } }: CommandContext): string {
  return variables.VISUAL ?? variables.EDITOR ?? (process.platform === "win32" ? "notepad" : "vi");
}
