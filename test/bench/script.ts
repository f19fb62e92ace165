// What the benchmark's model answers.
import type { ModelRequest, Responder, Scripted } from "../sandbox/messages/index.ts";
import { reported } from "../sandbox/messages/reported.ts";
import type { Workload } from "./workload.ts";

/** A reviewer or verifier that `usesTools` first reads two files, then searches, and then answers. */
export function scriptFor(workload: Workload, usesTools: (role: string) => boolean): Responder {
  return (request) => {
    const { role, turn } = request;
    if (role === "dedup") return { json: { groups: [] } };
    if (usesTools(role) && turn < 2) return toolTurn(workload, request);
    if (role === "verifier") return { json: { reason: "Traced in the code.", verdict: "CONFIRMED" } };
    const [{ path, line }] = workload.faults;
    const findings = role === "security" && request.text.includes(`=== ${path} `) ? workload.faults.map(findingAt) : [];
    const asked = /each of these rules: (.*)/.exec(request.task)?.[1].split(", ") ?? [];
    const rule_checks = asked.map((rule_id) => ({ rule_id, result: "PASS" }));
    const strengths = [{ text: "The names are clear.", path, line }];
    return {
      json: {
        summary: "It reworks request matching.",
        scope_check: null,
        mentoring: null,
        findings,
        rule_checks,
        strengths,
      },
    };
  };
}

function toolTurn({ paths }: Workload, { task, turn }: ModelRequest): Scripted {
  if (turn === 1) return { tools: [{ name: "search", input: { query: "new RequestHandler", glob: null } }] };
  // Each asks for files of its own choosing, the same in every run.
  const reads = [0, 1].map((offset) => ({
    name: "read_file",
    input: { path: paths[(task.length + offset) % paths.length], revision: "head", start_line: null, end_line: null },
  }));
  return { tools: reads };
}

function findingAt({ path, line, text }: Workload["faults"][number], index: number) {
  return reported(path, text, {
    start_line: line,
    end_line: line,
    title: `Request state is shared between handlers (${index + 1})`,
    problem: "The value is read after another handler may have replaced it, and nothing checks that it is the same.",
    impact: "Two requests that overlap can each receive the other's response.",
    suggestion: "Keep the value in a local variable before the first await, and use that afterwards.",
  });
}
