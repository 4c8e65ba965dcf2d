import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  // Relative addresses let the server be mounted under any path.
  base: "./",
  // The server replaces this with a new nonce in each page that it serves.
  html: { cspNonce: "BANISTER_NONCE" },
  build: {
    outDir: "../dist/desk",
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    license: { fileName: "LICENSES.md" },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
