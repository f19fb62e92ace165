import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { ModelRequest, Scripted } from "../sandbox/messages/index.ts";

const USUAL = { side: "new", replacement: null, rule_id: null, also_at: [], question: null, task_ids: [], tag: "NEW" };

export const writtenReplies = () => parse(readFileSync("test/demo/sample/replies.yml", "utf8"));

/** Answers the sample's requests from `sample/replies.yml`. */
export function replayer(): (request: ModelRequest) => Scripted {
  const written = writtenReplies();
  const reasonFor = (reasons: Record<string, string>, task: string) =>
    Object.entries(reasons).find(([phrase]) => /^title: .*/m.exec(task)?.[0].includes(phrase))?.[1];
  return ({ role, task, text }) => {
    if (role === "reply") return { json: { kind: "objection" } };
    if (role === "verifier") {
      if (task.includes(written.objection.comment))
        return { json: { reason: written.objection.reason, verdict: "CONFIRMED" } };
      const fix = task.includes("`FIXED`") && reasonFor(written.fixes, task);
      return { json: { reason: fix || reasonFor(written.verdicts, task), verdict: fix ? "FIXED" : "CONFIRMED" } };
    }
    if (role === "dedup") {
      const rows = task.split("\n").flatMap((row) => (row.startsWith("{") ? [JSON.parse(row)] : []));
      return { json: { groups: [rows.filter(({ title }) => title.includes(written.one_cause)).map(({ id }) => id)] } };
    }
    const isAfterFix = text.includes('kind="new-changes"');
    const reply = (!isAfterFix && written.reviewers[role]) || {};
    // The fix touches no log line, so every rule passes for it.
    const asked = /each of these rules: (.*)/.exec(task)?.[1].split(", ") ?? [];
    const rule_checks = asked.map((rule_id) => ({ rule_id, result: "PASS" }));
    const findings = (reply.findings ?? []).map((finding) => ({ ...USUAL, ...finding }));
    return {
      json: {
        summary: null,
        scope_check: null,
        mentoring: null,
        rule_checks,
        strengths: [written.strength],
        ...reply,
        findings,
      },
    };
  };
}
