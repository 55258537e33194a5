/** How sources reach their documents. A report has no server to ask, so there a source shows just its passage. */

import type { Citation, OpenedSource } from "../model/generated";

interface SourceServer {
  citations: (step: string, lap: number) => Promise<Citation[]>;
  open: (cited: Citation) => Promise<OpenedSource>;
}

let server: SourceServer | null = null;

export const sourceServer = () => server;

export function serveSources(given: SourceServer) {
  server = given;
}
