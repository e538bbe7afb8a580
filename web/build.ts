// Bundles each host of the view, styles included, into the Python package.
import * as esbuild from "esbuild";

const sheets = await esbuild.build({
  entryPoints: ["src/styles/view.css"],
  bundle: true,
  minify: true,
  write: false,
});

await esbuild.build({
  entryPoints: ["page", "widget", "workbench", "evaluation"].map((host) => `src/hosts/${host}.ts`),
  outdir: "../src/glasstree/export/static",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  define: { STYLES: JSON.stringify(sheets.outputFiles[0].text) },
  // Every page is a copy of these libraries, so it carries their notices.
  banner: { js: `/*!\n${await Deno.readTextFile("NOTICE")}*/` },
});
await esbuild.stop();
