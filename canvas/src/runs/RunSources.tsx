/** A run's sources on the Runs page. Streamlit answers a request to open one with the component's next data. */

import type { Citation, OpenedSource, RunSources } from "../model/generated";
import { Sources } from "../sources/Sources";
import { serveSources } from "../sources/server";

let awaited: { id: string; resolve: (opened: OpenedSource) => void; reject: (error: Error) => void } | undefined;

export function serveRunSources(
  { of_steps, reply }: RunSources,
  ask: (request: { id: string; cited: Citation }) => void,
) {
  if (reply && reply.id === awaited?.id) {
    if (reply.opened) awaited.resolve(reply.opened);
    else awaited.reject(new Error(reply.error));
  }
  serveSources({
    citations: async (step, lap) => of_steps.find((each) => each.step === step && each.lap === lap)?.cited ?? [],
    open: (cited) =>
      new Promise((resolve, reject) => {
        awaited = { id: String(Math.random()), resolve, reject };
        ask({ id: awaited.id, cited });
      }),
  });
}

export const AnswerSources = ({ of_answer }: RunSources) => (
  <div className="pb">
    <Sources sources={of_answer} />
  </div>
);
