/** How sources reach their documents. Only the Studio has a server to ask: elsewhere a source shows just its passage. */

import type { Citation, OpenedSource } from "../model/generated";

interface SourceServer {
  citations: (step: string, lap: number) => Promise<Citation[]>;
  open: (cited: Citation) => Promise<OpenedSource>;
}

let server: SourceServer | null = null;

export const sourceServer = () => server;

export function serveSources(given: SourceServer | null) {
  server = given;
}
