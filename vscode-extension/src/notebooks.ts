/** The server gives a place in a closed notebook as a place in its JSON. The user wants the cell. */

import * as vscode from "vscode";

const MARK = "\uE000";
const MAX_OPENED = 20;

export function isNotebook(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && uri.path.endsWith(".ipynb");
}

/** Any other place stays as it is. */
export async function inCell(location: vscode.Location): Promise<vscode.Location> {
  if (!isNotebook(location.uri)) return location;
  try {
    const { start, end } = location.range;
    const lines = new TextDecoder().decode(await vscode.workspace.fs.readFile(location.uri)).split(/\r\n?|\n/);
    const line = lines[start.line] ?? "";
    lines[start.line] = line.slice(0, start.character) + MARK + line.slice(start.character);
    const { cells } = JSON.parse(lines.join("\n")) as { cells: { source: string | string[] }[] };
    const sources = cells.map(({ source }) => [source].flat().join(""));
    const index = sources.findIndex((source) => source.includes(MARK));
    const before = sources[index]?.split(MARK)[0]?.split(/\r\n?|\n/);
    if (!before) return location;
    const { document } = (await vscode.workspace.openNotebookDocument(location.uri)).cellAt(index);
    const at = new vscode.Position(before.length - 1, before.at(-1)?.length ?? 0);
    const length = start.line === end.line ? end.character - start.character : 0;
    return new vscode.Location(document.uri, new vscode.Range(at, at.translate(0, length)));
  } catch {
    return location; // The file has changed since, or is no notebook.
  }
}

/** For an answer of the server, which is always a list of plain locations. Opening a notebook is slow, so few are. */
export async function inCells(answer: vscode.ProviderResult<unknown>): Promise<vscode.Location[]> {
  const locations = ((await answer) ?? []) as vscode.Location[];
  const opened = new Set(locations.filter(({ uri }) => isNotebook(uri)).slice(0, MAX_OPENED));
  return Promise.all(locations.map(async (each) => (opened.has(each) ? inCell(each) : each)));
}
