import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Change } from "../domain/change.ts";
import { insideRepository, isSecretFile, isWithin } from "../domain/paths.ts";
import type { CommitView } from "../ports/commit-view.ts";
import type { Options } from "../review/input/request.ts";
import { UsageError } from "./usage-error.ts";

/** Makes a path that the user gave relative to the repository's root. Null if it is outside the repository. */
export type PathResolver = (typed: string) => Promise<string | null> | string | null;

export function fromFolder(root: string, cwd: string): PathResolver {
  return async (typed) => {
    const path = resolve(cwd, typed);
    // `root` has its links resolved, so the folder needs that too. The file does not: git tracks a link by its name.
    const real = join(await realpath(dirname(path)).catch(() => dirname(path)), basename(path));
    const inside = relative(root, real);
    return isAbsolute(inside) ? null : insideRepository(inside.replaceAll(sep, "/"));
  };
}

/** Makes the options' paths relative to the root, and refuses a missing one before any money is spent. */
export async function withCheckedPaths(
  options: Options,
  toRepositoryPath: PathResolver,
  head: CommitView,
  change: Change,
): Promise<Options> {
  const exists = async (path: string): Promise<boolean> =>
    change.files.some((file) => isWithin([path], file.path)) ||
    (await head.list(path)).paths.length > 0 ||
    (await head.content(path)) !== undefined;
  const check = async (typed: string): Promise<string> => {
    const path = await toRepositoryPath(typed);
    if (path !== null && (await exists(path))) return path;
    throw new UsageError(
      `${JSON.stringify(typed)} is neither an option nor a path in the repository. Correct it, or see mergejury review --help.`,
    );
  };
  const paths = await Promise.all(options.paths.map(check));
  const plan = options.plan === null ? null : await checkPlan(options.plan, toRepositoryPath, head);
  return { ...options, paths: paths.includes("") ? [] : paths, plan };
}

async function checkPlan(typed: string, toRepositoryPath: PathResolver, head: CommitView): Promise<string> {
  const path = await toRepositoryPath(typed);
  if (path && !isSecretFile(path) && (await head.content(path))?.kind === "text") return path;
  throw new UsageError(
    `The plan ${JSON.stringify(typed)} is not a text file in the reviewed version. Correct its path, or commit it.`,
  );
}
