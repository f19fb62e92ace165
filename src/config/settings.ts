import { z } from "zod";

export const CHECK_IDS = [
  "secrets",
  "tests-missing",
  "lockfile",
  "migration",
  "critical-path",
  "large-file",
  "new-dependency",
] as const;
export type CheckId = (typeof CHECK_IDS)[number];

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
const names = z.array(z.string()).default([]);

export const settingsSchema = z.strictObject({
  auto: z
    .strictObject({
      triggers: z.array(z.enum(TRIGGERS)).default([...TRIGGERS]),
      drafts: z.boolean().default(false),
      branches: names,
      labels: names,
      authors: names,
    })
    .prefault({}),
  ignore: names,
  threshold: z.int().min(0).max(100).default(75),
  max_threads: z.int().min(0).max(50).default(10),
  max_files: z.int().min(1).max(3000).default(300),
  max_usd_per_review: z.number().min(0).optional(),
  reviewers: z
    .record(z.string(), z.union([z.boolean(), z.strictObject({ mandate: z.string(), paths: names })]))
    .default({}),
  checks: z.partialRecord(z.enum(CHECK_IDS), z.enum(["block", "flag", "note", "off"])).default({}),
  rules: z.record(z.string(), z.string()).default({}),
  llm_authored: z.boolean().default(true),
  language: z.string().default("auto"),
  model: z.string().default("claude-sonnet-5-6"),
  strong_model: z.string().default("claude-opus-5-6"),
  effort: z.enum(["low", "medium", "high", "xhigh", "max"]).default("medium"),
  status: z
    .strictObject({ enabled: z.boolean().optional(), fail_on: z.enum(["block", "needs-discussion"]).default("block") })
    .prefault({}),
  blocking_threads: z.array(z.enum(["CRITICAL", "IMPORTANT"])).default(["CRITICAL", "IMPORTANT"]),
  allow_commands: names,
  central_repository: z.string().optional(),
});

export type Settings = z.output<typeof settingsSchema>;
