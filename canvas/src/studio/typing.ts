/** Typing that has not been sent, which the tab keeps through a reload. */

/** Well within what a browser stores for a tab. */
const LONGEST_KEPT = 200_000;

export const recall = (key: string) => sessionStorage.getItem(key);

export function remember(key: string, text: string) {
  sessionStorage.removeItem(key);
  if (text && text.length <= LONGEST_KEPT) sessionStorage.setItem(key, text);
}
