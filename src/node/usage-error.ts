/** The command or the call cannot work as it was given. The message says what to do. */
export class UsageError extends Error {
  override name = "UsageError";
}
