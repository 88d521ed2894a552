// Builds headwater.vsix, or the file that the argument names. PYTHON picks the Python whose pip fetches the packages.

import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
execFileSync(process.execPath, ["scripts/build.mjs", "--dist-only"], { stdio: "inherit" });
execFileSync(python, ["scripts/bundle_server.py"], { stdio: "inherit" });
copyFileSync("../LICENSE", "dist/LICENSE.txt");

await createVSIX({
  packagePath: process.argv[2] ?? "headwater.vsix",
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
