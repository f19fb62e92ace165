import { constants } from "node:fs";
import { lstat, readFile, readlink, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";

/** The size of a file or link in the working tree. Null for anything else, and for a path that leads through a link. */
export async function sizeOnDisk(root: string, path: string): Promise<number | null> {
  const file = join(root, path);
  try {
    if ((await realpath(dirname(file))) !== dirname(file)) return null;
    const stats = await lstat(file);
    return stats.isFile() || stats.isSymbolicLink() ? stats.size : null;
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return null;
    throw error;
  }
}

/** A link reads as its target's name, as git stores it. */
export async function readFromDisk(root: string, path: string): Promise<Buffer> {
  const file = join(root, path);
  if ((await lstat(file)).isSymbolicLink()) return readlink(file, "buffer");
  return readFile(file, { flag: constants.O_RDONLY | constants.O_NOFOLLOW });
}
