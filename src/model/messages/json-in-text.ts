/** Each start that leads to no object may cost a pass over the text, so their number is bounded. */
const MAX_FALSE_STARTS = 50;

/** The text as JSON or else, for a reply with a code fence or prose around it, its last JSON object. */
export function lastJsonValue(text: string): unknown {
  let last = parseJson(text);
  if (last !== undefined) return last;
  const starts = /\{\s*["}]/g;
  for (let falseStarts = 0; falseStarts < MAX_FALSE_STARTS; ) {
    const start = starts.exec(text)?.index;
    if (start === undefined) break;
    const end = endOfObject(text, start);
    const value = parseJson(text.slice(start, end));
    if (value === undefined) falseStarts++;
    else [last, starts.lastIndex] = [value, end];
  }
  return last;
}

/** The index after the brace that closes the one at `start`, or `start` if none does. */
function endOfObject(text: string, start: number): number {
  let [depth, isInString] = [0, false];
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === "\\" ? 1 : 0;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return index + 1;
  }
  return start;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
