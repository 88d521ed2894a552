/** Finds programs by their whole paths. Given a bare name, Windows would try the current folder first. */

import { accessSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

const IS_WINDOWS = process.platform === "win32";
/** An editor that was started from a desktop may not have these on its PATH. */
const USUAL_FOLDERS = IS_WINDOWS ? [] : [join(homedir(), ".local", "bin"), "/opt/homebrew/bin", "/usr/local/bin"];

/** macOS ships Python 3.9 as `python3`, and a newer one may go by its version alone. */
export const PYTHON_NAMES = ["python3", "python", "py", ...[15, 14, 13, 12, 11].map((minor) => `python3.${minor}`)];

export function findPrograms(names: string[], folders = searchFolders()): string[] {
  return names
    .map((name) => (IS_WINDOWS && !/\.exe$/i.test(name) ? `${name}.exe` : name))
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .filter(exists);
}

function searchFolders(): string[] {
  return [...new Set([...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute), ...USUAL_FOLDERS])];
}

/** `existsSync` also asks `stat`, which fails on the aliases that the Microsoft Store installs. */
function exists(path: string): boolean {
  try {
    accessSync(path);
    return true;
  } catch {
    return false;
  }
}
