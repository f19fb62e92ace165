/** Consecutive pieces of a text or a list, each of `size` but the last. */
export function chunks<Piece>(
  whole: { length: number; slice(from: number, to: number): Piece },
  size: number,
): Piece[] {
  return Array.from({ length: Math.ceil(whole.length / size) }, (_, at) => whole.slice(at * size, (at + 1) * size));
}
