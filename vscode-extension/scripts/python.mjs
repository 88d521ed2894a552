// Finds the Python whose pip fetches the server's packages, in the way that the extension finds one. PYTHON names one.

import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import process from "node:process";
import { buildSync } from "esbuild";

const IS_FIT = "import sys, pip; sys.exit(sys.version_info < (3, 11))";

export async function findPython() {
  const { outputFiles } = buildSync({ entryPoints: ["src/programs.ts"], format: "esm", write: false });
  const { findPrograms, PYTHON_NAMES } = await import(
    `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
  );
  const { PYTHON } = process.env;
  const isPath = PYTHON && basename(PYTHON) !== PYTHON;
  const candidates = isPath ? [PYTHON] : findPrograms(PYTHON ? [PYTHON] : PYTHON_NAMES);
  const found = candidates.find((python) => spawnSync(python, ["-c", IS_FIT]).status === 0);
  if (found) return found;
  process.stderr.write("The build needs Python 3.11 or later, with pip: install one, or name it with PYTHON=PATH\n");
  process.exit(1);
}
