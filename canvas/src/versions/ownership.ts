/** Whether the unsaved text was typed in this tab. Python cannot tell a reload from another tab, but the tab can. */

import { useStudio } from "../studio/store";

const KEY = "planboard.unsaved";

useStudio.subscribe(({ parts: { file } }, before) => {
  if (file === before.parts.file || !file?.version || file.status === "saved" || file.has_found_draft) return;
  sessionStorage.setItem(KEY, file.version);
});

export const useIsOwnText = () =>
  useStudio(({ parts: { file } }) => !file?.has_found_draft || sessionStorage.getItem(KEY) === file.version);
