import { styleText } from "node:util";
import type { FakeMergeRequest, FakeThread } from "../sandbox/fake-host.ts";

const hasColour = process.stdout.isTTY && !process.env.NO_COLOR;

export function heading(text: string): void {
  const line = `\n━━ ${text} ${"━".repeat(Math.max(3, 96 - text.length))}\n`;
  console.log(hasColour ? styleText("cyan", line) : line);
}

export function printThreads(mergeRequest: FakeMergeRequest): void {
  for (const thread of findingThreads(mergeRequest)) {
    heading(`Thread on ${placeOf(thread)}`);
    console.log(withoutMarker(thread.comments[0].body));
  }
}

export function printReport(mergeRequest: FakeMergeRequest): void {
  heading("Report");
  console.log(withoutMarker(reportOf(mergeRequest)));
}

export function printReplies({ comments }: FakeThread): void {
  for (const { role, body } of comments.slice(1)) console.log(`${role}: ${withoutMarker(body)}\n`);
}

/** A few lines on where things stand. */
export function printStanding(mergeRequest: FakeMergeRequest): void {
  for (const thread of findingThreads(mergeRequest)) {
    console.log(`${thread.resolved ? "resolved" : "open    "}  ${placeOf(thread)}`);
    const last = thread.comments.slice(1).findLast(({ role }) => role === "bot");
    if (last) console.log(`          ${withoutMarker(last.body).replace(/\s+/g, " ")}`);
  }
  const report = reportOf(mergeRequest);
  const [gate, entries] = [/Merge gate: .*/.exec(report)?.[0], report.match(/^- fix_id:/gm)?.length ?? 0];
  console.log(`\n${gate} · in the FIX_LIST: ${entries} · status: ${mergeRequest.statuses().at(-1)?.state}`);
}

export function findingThreads(mergeRequest: FakeMergeRequest): FakeThread[] {
  const inline = mergeRequest.threads().filter(({ anchor }) => anchor);
  return inline.sort((a, b) => placeOf(a).localeCompare(placeOf(b)));
}

function reportOf(mergeRequest: FakeMergeRequest): string {
  return (
    mergeRequest.threads().find(({ anchor, comments }) => !anchor && comments[0].role === "bot")?.comments[0].body ?? ""
  );
}

function placeOf({ anchor }: FakeThread): string {
  return `${anchor.path}:${anchor.start}${anchor.end > anchor.start ? `-${anchor.end}` : ""}`;
}

/** The marker is hidden on a host, and links into the sandbox lead nowhere. */
function withoutMarker(body: string): string {
  return body.replace(/^<!--.*-->\s*/, "").replace(/\[(`[^`\n]+`|thread)\]\(https?:[^)\s]+\)/g, "$1");
}
