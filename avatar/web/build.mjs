import { rm } from "node:fs/promises";
import { build } from "esbuild";

const common = {
  bundle: true,
  format: "esm",
  target: "es2022",
  outdir: "dist",
  logLevel: "warning",
};

await rm("dist", { recursive: true, force: true });
await Promise.all([
  // Whole and readable, since other people's pages load these.
  build({
    ...common,
    entryPoints: { client: "src/client/index.ts", microphone: "src/client/microphone-worklet.ts" },
  }),
  build({
    ...common,
    entryPoints: {
      kiosk: "src/kiosk/main.ts",
      renderer: "src/avatar/index.ts",
      console: "src/console/main.ts",
      "kiosk-page": "src/kiosk/page.html",
      "console-page": "src/console/page.html",
      "kiosk-style": "src/kiosk/style.css",
      "console-style": "src/console/style.css",
    },
    loader: { ".html": "copy", ".woff2": "file" },
    splitting: true,
    chunkNames: "chunk-[hash]",
    minify: true,
  }),
]);
