/** What a plan from outside reads and where it sends, put to the person. */

import { create } from "zustand";
import type { ExposureView } from "../model/generated";

export const useConsent = create<{ asked: { question: ExposureView; answer: (allows: boolean) => void } | null }>(
  () => ({
    asked: null,
  }),
);

/** Gives whether the person allows it. */
export function askConsent(question: ExposureView) {
  withdrawQuestion();
  return new Promise<boolean>((resolve) => {
    function answer(allows: boolean) {
      useConsent.setState({ asked: null });
      resolve(allows);
    }
    useConsent.setState({ asked: { question, answer } });
  });
}

export const withdrawQuestion = () => useConsent.getState().asked?.answer(false);
