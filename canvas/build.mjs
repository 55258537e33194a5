import { mkdir, rename, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const outdir = "../static";
const { outputFiles } = await build({
  entryPoints: { canvas: "src/main.tsx", report: "src/report/main.tsx" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox135", "safari18.4"],
  define: { "process.env.NODE_ENV": '"production"' },
  legalComments: "eof",
  write: false,
});

await mkdir(outdir, { recursive: true });
for (const { path, contents } of outputFiles) {
  // A running app must never serve half a bundle.
  const draft = `${path}.${process.pid}.tmp`;
  await writeFile(draft, contents);
  await rename(draft, path);
}
