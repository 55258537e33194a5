/** The prefix of the cards in the innermost open parent at a point of the window. A well takes no pointer events. */
export function wellAt({ x, y }: { x: number; y: number }): string | null {
  const around = [...document.querySelectorAll<HTMLElement>(".pb-well")].filter((well) => {
    const { left, right, top, bottom } = well.getBoundingClientRect();
    return left <= x && x <= right && top <= y && y <= bottom;
  });
  return around.map((well) => `${well.dataset.well}/`).sort((a, b) => b.length - a.length)[0] ?? null;
}
