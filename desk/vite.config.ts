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
    // The first versions with `light-dark()`. Its rewrite for older ones cannot follow the colour switch.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    chunkSizeWarningLimit: 700,
    license: { fileName: "LICENSES.md" },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
