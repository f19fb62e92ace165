import { loadSettings } from "../../src/config/load.ts";
import { diffTexts } from "../../src/domain/hunks.ts";
import { covers } from "../../src/domain/rule.ts";
import { hasBlockingRule, loadRules } from "../../src/rules/load.ts";
import { viewOf } from "../config/memory-view.ts";

export const change = (path, text = "x\n") => ({ path, oldPath: path, status: "added", hunks: diffTexts("", text) });

/** The settings and rules for a change. With `central` files, REVIEW_CONFIG names their repository. */
export async function load(repository, changed, { central, deployment, view, ...rest } = {}) {
  const target = viewOf(repository, view);
  const loaded = await loadSettings({
    target,
    deployment: deployment ?? (central && "central_repository: o/r"),
    openCentral: async () => ({ view: viewOf(central), fileUrl: (path, line) => `https://host.test/${path}#${line}` }),
    hasBlockingRule,
  });
  const files = changed.map((file) => (typeof file === "string" ? change(file) : file));
  const result = await loadRules({ target, loaded, files, commitMessages: ["Fix it"], ...rest });
  const tier = (name) => result.rules.filter((rule) => rule.tier === name);
  const texts = (name, path) =>
    tier(name)
      .filter((rule) => !path || covers(rule, path))
      .map(({ text }) => text);
  const messages = [...loaded.warnings, ...result.warnings].map(({ file, message }) => `${file}: ${message}`);
  return { ...result, loaded, tier, texts, messages, written: result.rules.filter(({ origin }) => origin) };
}
