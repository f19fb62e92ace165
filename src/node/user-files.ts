import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { variablesOf } from "../config/deployment.ts";
import { decodeContent } from "../domain/content.ts";
import type { Variables } from "../ports/platform.ts";
import type { ReviewRequest } from "../review/input/request.ts";
import { UsageError } from "./usage-error.ts";

export type RuleFiles = Pick<ReviewRequest, "ruleFile" | "userRuleFile">;

/** What is needed to find a file that the user names. */
interface UserLocation {
  cwd: string;
  home: string;
  variables: Variables;
}

const DEFAULT_RULE_FILE = ".ocr/rule.json";

/** A file that was named must exist. The one in the home folder need not. */
export async function readRuleFiles(user: UserLocation, rule: string | undefined): Promise<RuleFiles> {
  const read = async (name: string, namedBy: string) => ({ name, text: await readText(user, name, namedBy) });
  const usual = existsSync(join(user.home, DEFAULT_RULE_FILE)) ? `~/${DEFAULT_RULE_FILE}` : undefined;
  const own = user.variables.OCR_RULE_FILE?.trim();
  return {
    ruleFile: rule === undefined ? undefined : await read(rule, "--rule"),
    userRuleFile: own ? await read(own, "OCR_RULE_FILE") : usual ? await read(usual, "The rule file") : undefined,
  };
}

/**
 * Reads dotenv or JSON, as `wrangler deploy --secrets-file` does. There is no default file, because one in an untrusted
 * checkout could set a URL and so send a token elsewhere.
 */
export async function readSecretsFile(user: UserLocation, name: string): Promise<Variables> {
  const text = await readText(user, name, "--secrets-file");
  if (!text.trimStart().startsWith("{")) return variablesOf({ ...parseEnv(text) });
  try {
    return variablesOf(JSON.parse(text));
  } catch {
    // The parser's own message would quote the file.
    throw new UsageError(`--secrets-file ${name} is not valid JSON. Correct it, or write NAME=value on each line.`);
  }
}

async function readText({ cwd, home }: UserLocation, name: string, namedBy: string): Promise<string> {
  const path = name.startsWith("~/") ? join(home, name.slice(2)) : resolve(cwd, name);
  const bytes = await readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new UsageError(`${namedBy} ${JSON.stringify(name)} cannot be read (${code}). Correct the path.`);
  });
  const content = decodeContent(bytes);
  if (content.kind === "text") return content.text;
  throw new UsageError(`${namedBy} ${JSON.stringify(name)} is not a text file under 1 MB. Save it as UTF-8.`);
}
