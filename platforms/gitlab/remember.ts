/** Shares one answer per key. A failure is forgotten, so that the next caller asks again. */
export function remember<Arguments extends unknown[], T>(
  load: (...values: Arguments) => Promise<T>,
): (...values: Arguments) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (...values) => {
    const key = values.join("\0");
    const known = answers.get(key);
    if (known) return known;
    const answer = load(...values);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}
