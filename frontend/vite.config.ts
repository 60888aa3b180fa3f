import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // Mol* is one large chunk, which loads only on pages that draw a structure.
  build: { outDir: "../backend/foldlens/server/pages", emptyOutDir: true, chunkSizeWarningLimit: 4000 },
  server: { proxy: { "/api": "http://127.0.0.1:8000" } },
});
