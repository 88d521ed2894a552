// Bundles the extension into dist/, and the graph view into both dist/ and the Python package.
// With --check it writes nothing, and fails if the Python package's copy is stale.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { build } from "esbuild";

const ASSETS = "../server/headwater/export/assets";

/** The bundle's files by name, with the licences of the packages that went into it. */
async function bundle(name, entry, options) {
  const settings = { bundle: true, minify: true, write: false, metafile: true, legalComments: "none", outdir: "." };
  const { outputFiles, metafile } = await build({ entryPoints: { [name]: entry }, ...settings, ...options });
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return [
    ...outputFiles.map((file) => [basename(file.path), file.text]),
    [`${name}.notices.txt`, [...new Set(folders)].sort().map(notice).join("\n\n")],
  ];
}

function notice(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${name} ${version}\n\n${readText(join(folder, licence)).trim()}\n`;
}

function readText(path) {
  return readFileSync(path, "utf8").replaceAll("\r\n", "\n");
}

function write(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of files) writeFileSync(join(folder, name), text);
}

const view = await bundle("graph", "view/main.ts", { target: ["chrome123", "firefox125", "safari17.5"] });
if (process.argv.includes("--check")) {
  const stale = view.filter(([name, text]) => readText(join(ASSETS, name)) !== text).map(([name]) => name);
  if (stale.length) {
    process.stderr.write(`Stale in ${ASSETS}: ${stale.join(", ")}. Run "npm run build" and commit the result.\n`);
    process.exitCode = 1;
  }
} else {
  const extension = await bundle("extension", "src/extension.ts", { platform: "node", external: ["vscode"] });
  write("dist", [...extension, ...view]);
  if (!process.argv.includes("--dist-only")) write(ASSETS, view);
}
