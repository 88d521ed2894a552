/** Finds a way to run the server: an installed `headwater`, or else a Python for the bundled one. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { findPrograms, PYTHON_NAMES } from "./programs";

const PROBE_MILLISECONDS = 30_000;

/** What `launch.py check` says of a Python. */
export interface Python {
  path: string;
  scripts: string;
  hasMsgspec: boolean;
}

export interface Launch {
  command: string;
  args: string[];
  /** Set when the server is the bundled one. */
  python?: Python;
}

/** A reason why the server cannot start, which says what to do. */
export class LaunchError extends Error {}

export class Launcher {
  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async find(): Promise<Launch> {
    const [server, chosen] = [setting("serverPath"), setting("python")];
    if (server) {
      if (await this.versionOf(server)) return { command: server, args: ["serve"] };
      throw new LaunchError("The setting headwater.serverPath does not name a headwater program that runs.");
    }
    const onPath = chosen ? undefined : await this.installed();
    if (onPath) return onPath;
    const python = await this.findPython(chosen);
    const beside = await this.installed([python.scripts]);
    return beside ?? { command: python.path, args: this.launcherArguments("serve"), python };
  }

  /** Installs msgspec into the extension's storage, with pip. */
  async installMsgspec(python: Python): Promise<void> {
    this.log.info(await this.run(python.path, this.launcherArguments("install"), 0));
  }

  /** Only a server of the extension's own minor version is sure to know its requests. */
  private async installed(folders?: string[]): Promise<Launch | undefined> {
    const { version } = this.context.extension.packageJSON as { version: string };
    for (const command of programs(["headwater"], folders)) {
      const found = await this.versionOf(command);
      if (found && version.startsWith(`${found}.`)) return { command, args: ["serve"] };
      this.log.info(`Passing over ${command}: it is not of the extension's version, ${version}.`);
    }
    return undefined;
  }

  private async versionOf(command: string): Promise<string | undefined> {
    return /\d+\.\d+/.exec((await this.probe(command, ["--version"])) ?? "")?.[0];
  }

  private async findPython(chosen: string | undefined): Promise<Python> {
    let lacking: Python | undefined;
    for (const path of chosen ? [chosen] : await pythons()) {
      const report = /^\{.*\}/m.exec((await this.probe(path, this.launcherArguments("check"))) ?? "")?.[0];
      const python = report && { ...(JSON.parse(report) as Omit<Python, "path">), path };
      if (!python) continue;
      if (python.hasMsgspec) return python;
      lacking ??= python;
    }
    if (lacking) return lacking;
    throw new LaunchError(
      chosen
        ? "The setting headwater.python does not name a Python 3.11 or later. Correct it, or clear it."
        : "Headwater needs Python 3.11 or later, and found none. Install one, or name it in the setting headwater.python.",
    );
  }

  /** `-I` keeps the working folder and PYTHONPATH out of the imports. */
  private launcherArguments(action: string): string[] {
    return ["-I", this.context.asAbsolutePath("server/launch.py"), action, this.context.globalStorageUri.fsPath];
  }

  private probe(command: string, args: string[]): Promise<string | undefined> {
    return this.run(command, args, PROBE_MILLISECONDS).catch((error: unknown) => void this.log.info(String(error)));
  }

  private async run(command: string, args: string[], timeout: number): Promise<string> {
    if (!isAbsolute(command)) throw new Error(`${command} is not on the PATH.`);
    const options = { cwd: this.context.extensionPath, timeout, windowsHide: true };
    return (await promisify(execFile)(command, args, options)).stdout;
  }
}

/** A path from the settings. VS Code withholds an untrusted folder's own value. */
function setting(name: string): string | undefined {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const value = vscode.workspace.getConfiguration("headwater").get(name, "").trim();
  if (!value) return undefined;
  if (!/[\\/]/.test(value)) return programs([value])[0] ?? value;
  const path = resolve(
    folder,
    value.replace(/^~(?=[\\/])/, homedir).replace("${workspaceFolder}", () => folder),
  );
  // A user's own relative path would still lead into the folder.
  return isAllowed(path) ? path : undefined;
}

async function pythons(): Promise<string[]> {
  const found = programs(PYTHON_NAMES);
  const selected = vscode.workspace.isTrusted ? await selectedInterpreter() : undefined;
  return selected ? [selected, ...found] : found;
}

/** The choice made in Microsoft's Python extension, if that is running. */
async function selectedInterpreter(): Promise<string | undefined> {
  if (!vscode.extensions.getExtension("ms-python.python")?.isActive) return undefined;
  const options = { workspaceFolder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath };
  const path = await vscode.commands.executeCommand("python.interpreterPath", options).then(String, () => "");
  return isAbsolute(path) ? path : undefined;
}

function programs(names: string[], folders?: string[]): string[] {
  return findPrograms(names, folders).filter(isAllowed);
}

function isAllowed(path: string): boolean {
  return vscode.workspace.isTrusted || !vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path));
}
