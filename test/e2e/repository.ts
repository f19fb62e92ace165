import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Files, GitRepository } from "../sandbox/git-repository.ts";

// Starting git is most of a test's time. The same files give the same commits, so tests share what git has made.
const folders = new Map<string, [string, Buffer][]>();
const answers = new Map<string, Buffer>();
const blobs = new Map<string, Buffer>();

class SharingRepository extends GitRepository {
  override ask(...args: string[]): Buffer {
    const key = args.join("\0");
    if (!answers.has(key)) answers.set(key, super.ask(...args));
    return answers.get(key);
  }

  override blobs(ids: string[]): Map<string, Buffer> {
    for (const [id, blob] of super.blobs(ids.filter((id) => !blobs.has(id)))) blobs.set(id, blob);
    return new Map(ids.filter((id) => blobs.has(id)).map((id) => [id, blobs.get(id)]));
  }
}

/** A new repository with `base` on `main`, and `head` over it on `feature`. */
export function repositoryOf(base: Files, head: Files): GitRepository {
  const key = JSON.stringify([base, head]);
  if (folders.has(key)) return new SharingRepository(restored(folders.get(key)));
  const repository = GitRepository.create(base);
  repository.commit("feature", head);
  const { path } = repository;
  const names = readdirSync(path, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => statSync(join(path, name)).isFile());
  folders.set(
    key,
    files.map((name) => [name, readFileSync(join(path, name))]),
  );
  return new SharingRepository(path);
}

function restored(files: [string, Buffer][]): string {
  const folder = mkdtempSync(join(tmpdir(), "mergejury-"));
  for (const [name, bytes] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  return folder;
}
