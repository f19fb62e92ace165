// Finds the changed lines of two versions by git's method: set aside the lines that only one side has, search for the
// shortest edit with Myers's algorithm up to a bound, then slide each run of changes together with its neighbours.

// Bounds the time spent on one file. A timeout cannot, because a Worker's clock does not advance while it computes.
const MAX_STEPS = 30_000_000;
const MAX_EDITS = 2048;
const PASSAGE_LENGTHS = [1, 12];

/** The indexes of two equal lines, one of each side. */
type Pair = [number, number];

/** For each line of each side, 1 if it was removed or added. */
export function markChanges(before: string[], after: string[]): [removed: Uint8Array, added: Uint8Array] {
  const [removed, added] = [new Uint8Array(before.length).fill(1), new Uint8Array(after.length).fill(1)];
  if (before.length === 0 || after.length === 0) return [removed, added];
  const ids = new Map<string, number>();
  const idOf = (line: string): number => ids.get(line) ?? ids.set(line, ids.size).size - 1;
  const [a, b] = [before.map(idOf), after.map(idOf)];
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  for (const marks of [removed, added]) marks.fill(0, 0, head).fill(0, marks.length - tail);
  const [inA, inB] = [sharedIndexes(a, removed, b), sharedIndexes(b, added, a)];
  const [keptA, keptB] = commonLines(
    inA.map((index) => a[index] ?? 0),
    inB.map((index) => b[index] ?? 0),
  );
  for (const [at, index] of inA.entries()) removed[index] = keptA[at] ? 0 : 1;
  for (const [at, index] of inB.entries()) added[index] = keptB[at] ? 0 : 1;
  slide(a, removed, added);
  slide(b, added, removed);
  return [removed, added];
}

function sharedIndexes(own: number[], marks: Uint8Array, other: number[]): number[] {
  const shared = new Set(other);
  const indexes: number[] = [];
  for (const [index, id] of own.entries()) if (marks[index] && shared.has(id)) indexes.push(index);
  return indexes;
}

/** For each line of each side, 1 if it is kept. */
function commonLines(a: number[], b: number[]): [Uint8Array, Uint8Array] {
  const maxEdits = Math.min(MAX_EDITS, Math.ceil(MAX_STEPS / (a.length + b.length + 1)));
  const through = (anchors: Pair[]) => {
    const kept: [Uint8Array, Uint8Array] = [new Uint8Array(a.length), new Uint8Array(b.length)];
    let [count, searches, at]: [number, number, Pair] = [0, 0, [0, 0]];
    const keep = (x: number, y: number): void => {
      kept[0][x] = 1;
      kept[1][y] = 1;
      count++;
    };
    for (const end of [...anchors, [a.length, b.length] as Pair]) {
      for (; at[0] < end[0] && at[1] < end[1]; searches++) at = search(a, b, at, end, maxEdits, keep);
      if (end[0] < a.length) keep(...end);
      at = [end[0] + 1, end[1] + 1];
    }
    return { kept, count, searches };
  };
  const direct = through([]);
  if (direct.searches <= 1) return direct.kept;
  // A search that was cut short can lose its way at a long moved block. Passages that occur once show the way.
  const anchored = PASSAGE_LENGTHS.map((length) => uniqueInOrder(passages(a, length), passages(b, length)))
    .filter((anchors) => anchors.length > 0)
    .map((anchors) => through(anchors.filter(([x, y]) => a[x] === b[y])));
  return anchored.reduce((best, next) => (next.count > best.count ? next : best), direct).kept;
}

/** A hash of the `length` lines from each line on. */
function passages(ids: number[], length: number): number[] {
  return ids.map((_, at) => ids.slice(at, at + length).reduce((hash, id) => (Math.imul(hash, 1_000_003) + id) | 0));
}

/** Myers's search. It keeps the lines on the path that gets furthest in `maxEdits`, and returns where that ends. */
function search(
  a: number[],
  b: number[],
  [fromX, fromY]: Pair,
  [toX, toY]: Pair,
  maxEdits: number,
  keep: (x: number, y: number) => void,
): Pair {
  const [width, height] = [toX - fromX, toY - fromY];
  // rows[edits][removals] is the furthest x with that many edits, or -1 where that leaves the two texts.
  const rows: Int32Array[] = [];
  const yOf = (x: number, edits: number, removals: number): number => x + edits - 2 * removals;
  const entry = (edits: number, removals: number, isRemoval: boolean): number => {
    const last = rows[edits - 1]?.[isRemoval ? removals - 1 : removals] ?? -1;
    const x = isRemoval ? last + 1 : last;
    return last >= 0 && x <= width && yOf(x, edits, removals) <= height ? x : -1;
  };
  let best = { edits: 0, removals: 0, reach: -1 };
  for (let edits = 0; edits <= maxEdits && best.reach < width + height; edits++) {
    const row = new Int32Array(edits + 1);
    for (let removals = 0; removals <= edits; removals++) {
      let x = edits === 0 ? 0 : Math.max(entry(edits, removals, true), entry(edits, removals, false));
      let y = yOf(x, edits, removals);
      for (; x >= 0 && x < width && y < height && a[fromX + x] === b[fromY + y]; y++) x++;
      row[removals] = x;
      if (x >= 0 && x + y > best.reach) best = { edits, removals, reach: x + y };
    }
    rows.push(row);
  }
  const endX = rows[best.edits]?.[best.removals] ?? 0;
  for (let { edits, removals } = best; edits >= 0; edits--) {
    const [byRemoval, byAddition] = [entry(edits, removals, true), entry(edits, removals, false)];
    const end = rows[edits]?.[removals] ?? 0;
    for (let x = Math.max(0, byRemoval, byAddition); x < end; x++) keep(fromX + x, fromY + yOf(x, edits, removals));
    if (byRemoval > byAddition) removals--;
  }
  return [fromX + endX, fromY + best.reach - endX];
}

/** The longest sequence of lines that occur once on each side and in the same order. */
function uniqueInOrder(a: number[], b: number[]): Pair[] {
  const places = (ids: number[]): Map<number, number> => {
    const found = new Map<number, number>();
    for (const [index, id] of ids.entries()) found.set(id, found.has(id) ? -1 : index);
    return found;
  };
  type Link = { pair: Pair; previous: Link | undefined };
  const inB = places(b);
  const tails: Link[] = [];
  for (const [id, x] of places(a)) {
    const y = inB.get(id) ?? -1;
    if (x < 0 || y < 0) continue;
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tails[middle]?.pair[1] ?? 0) < y) low = middle + 1;
      else high = middle;
    }
    tails[low] = { pair: [x, y], previous: tails[low - 1] };
  }
  const pairs: Pair[] = [];
  for (let link = tails.at(-1); link; link = link.previous) pairs.push(link.pair);
  return pairs.reverse();
}

/** Among equal lines a run of changes can stand in several places. It goes beside the other side's, or else last. */
function slide(ids: number[], changed: Uint8Array, other: Uint8Array): void {
  // A run's place is the number of unchanged lines before it, which both sides share.
  const otherPlaces = new Set<number>();
  let place = 0;
  for (const isChanged of other) {
    if (isChanged) otherPlaces.add(place);
    else place++;
  }
  let [start, end] = [0, 0];
  const up = (): void => {
    changed[--start] = 1;
    changed[--end] = 0;
    place--;
    while (changed[start - 1]) start--;
  };
  const down = (): void => {
    changed[start++] = 0;
    changed[end] = 1;
    place++;
    while (changed[end]) end++;
  };
  for (place = 0; start < ids.length; start = end + 1, place++) {
    for (end = start; changed[end]; ) end++;
    let aligned: number | null = null;
    for (let size = 0; size !== end - start; ) {
      size = end - start;
      while (start > 0 && ids[start - 1] === ids[end - 1]) up();
      aligned = otherPlaces.has(place) ? place : null;
      while (end < ids.length && ids[start] === ids[end]) {
        down();
        if (otherPlaces.has(place)) aligned = place;
      }
    }
    while (aligned !== null && place > aligned) up();
  }
}
