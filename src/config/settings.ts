import * as z from "zod";
import { CHECK_IDS } from "../domain/result.ts";

export const BUILT_IN_REVIEWERS = [
  "quick",
  "general",
  "security",
  "project-compliance",
  "global-compliance",
  "stack-compliance",
  "overview",
  "breaking-change",
  "migration",
  "integration",
  "openspec",
  "testing",
  "performance",
  "dry-solid",
  "readability",
  "second-opinion",
] as const;

const TRIGGERS = ["opened", "reopened", "ready", "retargeted", "pushed"] as const;
export const MAX_TEXT_LENGTH = 4000;

const names = z.array(z.string().max(500)).default([]);
const prose = z.string().min(1).max(MAX_TEXT_LENGTH);
const word = z.string().min(1).max(200);

const auto = z.strictObject({
  triggers: z
    .array(z.enum(TRIGGERS))
    .default([...TRIGGERS])
    .describe("The events that start a review."),
  drafts: z.boolean().default(false).describe("Whether drafts are reviewed too."),
  branches: names.describe("Globs of target branches. A leading ! excludes; empty means all."),
  labels: names.describe("Globs of labels. A leading ! excludes; empty means all."),
  authors: names.describe("Globs of authors' names. A leading ! excludes; empty means all."),
});

export const ownReviewerSchema = z.strictObject({
  mandate: prose.describe("What this reviewer looks for."),
  paths: names.describe("It runs when one of these globs matches a changed file; empty means always."),
});

const effort = z.enum(["low", "medium", "high", "xhigh", "max"]);

export const reviewerOptionsSchema = z.strictObject({
  model: word.optional().describe("This reviewer's model."),
  effort: effort.optional().describe("How hard this reviewer thinks."),
});

export type ReviewerOptions = z.output<typeof reviewerOptionsSchema>;

/** `central_repository`, as one repository for each host. */
export const centralByHostSchema = z.strictObject({ gitlab: word.optional(), "azure-devops": word.optional() });

export const checkLevelSchema = z.enum(["block", "flag", "note", "off"]);

const status = z.strictObject({
  enabled: z.boolean().optional().describe("By default it is on for Azure DevOps and off for GitLab."),
  fail_on: z.enum(["block", "needs-discussion"]).default("block").describe("The mildest gate that fails it."),
});

export const settingsSchema = z.strictObject({
  auto: auto.prefault({}).describe("When a review starts without a command."),
  ignore: names.describe("Globs of files that are not reviewed, written as in .gitignore."),
  threshold: z.int().min(0).max(100).default(75).describe("The lowest confidence at which a finding is kept."),
  max_threads: z.int().min(0).max(50).default(10).describe("The most inline threads that one review opens."),
  max_files: z.int().min(1).max(3000).default(300).describe("The most files that one review reads."),
  max_usd_per_review: z.number().min(0).optional().describe("Lowers the deployment's cap on a review's cost."),
  reviewers: z
    .record(z.string(), z.union([z.boolean(), ownReviewerSchema]))
    .default({})
    .describe("By id: true always runs a reviewer in a DEEP review, false never does, and a mandate adds your own."),
  checks: z
    .partialRecord(z.enum(CHECK_IDS), checkLevelSchema)
    .default({})
    .describe("What each deterministic check does when it fires."),
  rules: z
    .record(z.string(), z.string())
    .default({})
    .describe("Checklists: a glob, and the text for the files it matches."),
  rule_files: names.unwrap().optional().describe("Globs of more rule files. A leading ! leaves files out."),
  llm_authored: z.boolean().default(true).describe("Whether to look for the failings of model-written code."),
  language: word.default("auto").describe("The language of the review's prose; auto follows the project's docs."),
  model: word.default("claude-sonnet-5-6").describe("The reviewers' model."),
  strong_model: word.default("claude-opus-5-6").describe("The model of the integration reviewer."),
  effort: effort.default("medium").describe("How hard the model thinks."),
  status: status.prefault({}).describe("The mergejury status on the reviewed commit."),
  blocking_threads: z
    .array(z.enum(["CRITICAL", "IMPORTANT"]))
    .default(["CRITICAL", "IMPORTANT"])
    .describe("The severities whose threads are left open, and so can hold up a merge. Others are posted resolved."),
  allow_commands: names.describe("Ids or names of people who may give commands, besides those whom the host allows."),
  central_repository: word.optional().describe("A repository of shared settings and rules. Only in REVIEW_CONFIG."),
  locked: names
    .unwrap()
    .optional()
    .describe("Settings that no repository can change. Only in REVIEW_CONFIG or the central repository."),
});

export type Settings = z.output<typeof settingsSchema>;
