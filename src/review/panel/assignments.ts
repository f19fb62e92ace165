import type { ReviewRequest } from "../input/request.ts";
import type { Plan } from "../plan/plan.ts";
import { type ShownFile, shownLines } from "../prompt/diff.ts";
import { fileList } from "../prompt/text.ts";
import { sharedBlocks, taskText } from "./briefing.ts";
import type { SelectedReviewer } from "./reviewers.ts";
import { charactersOf, MAX_GROUPS, splitIntoGroups, splitIntoParts, total } from "./split.ts";

/** About 400,000 tokens. Past it, a reviewer that must see the whole gets every file shortened. */
const WHOLE_CHARACTERS = 1_000_000;

/** One conversation with a model. A reviewer has several when the change is split. */
export interface Assignment {
  reviewer: SelectedReviewer;
  shared: string[];
  task: string;
  /** The files that count as reviewed once it replies. */
  paths: string[];
}

export function assign(reviewers: SelectedReviewer[], plan: Plan, request: ReviewRequest): Assignment[] {
  const working = reviewers.filter(({ skipReason }) => skipReason === null);
  if (working.length === 0) return [];
  const focus = new Map(plan.focus.map((file) => [file.path, file]));
  const all = splitIntoParts(plan.files);
  const touched = all.filter((part) => part.some(({ file }) => focus.has(file.path)));
  const parts = (touched.length > 0 ? touched : all.slice(0, 1)).map((part) => ({
    shared: sharedBlocks(request, plan, part, aboutPart(part, all)),
    work: part.flatMap(({ file, shortened }) => {
      const focused = focus.get(file.path);
      return focused ? [{ file: focused, shortened }] : [];
    }),
  }));
  return working.flatMap((reviewer) => {
    if (reviewer.readsWholeChange) {
      return [
        {
          reviewer,
          shared: sharedBlocks(request, plan, whole(plan.files), ""),
          task: taskText(reviewer, plan, null),
          paths: [],
        },
      ];
    }
    return parts.flatMap(({ shared, work }) => {
      const groups = reviewer.grouped
        ? splitIntoGroups(work, Math.max(1, Math.floor(MAX_GROUPS / parts.length)))
        : [work];
      return groups.map((group) => ({
        reviewer,
        shared,
        task: taskText(reviewer, plan, groups.length > 1 ? group : null),
        paths: group.map(({ file }) => file.path),
      }));
    });
  });
}

function aboutPart(part: ShownFile[], all: ShownFile[][]): string {
  const describe = (shown: ShownFile): string => `${shown.file.path} (${shown.file.status}, ${shownLines(shown)})`;
  const others = all.filter((other) => other !== part).flat();
  return fileList("part", others.map(describe), { number: all.indexOf(part) + 1, count: all.length });
}

function whole(files: ShownFile[]): ShownFile[] {
  return total(files, charactersOf) > WHOLE_CHARACTERS ? files.map(({ file }) => ({ file, shortened: true })) : files;
}
