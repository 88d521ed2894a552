import * as vscode from "vscode";
import { contributes } from "../package.json";
import { isSql, sqlEditor } from "./editor";

const DIALECTS = contributes.configuration.properties["headwater.dialect"].enum;
const COMMENT = /^[ \t]*--[ \t]*headwater:[ \t]*dialect[ \t]*=[ \t]*\w+[ \t]*(\r?\n)?/m;

export async function selectDialect(): Promise<void> {
  const active = sqlEditor();
  // A comment of SQL would break a file in any other language.
  const editor = active && isSql(active.document) ? active : undefined;
  const dialects = DIALECTS.map((label) => ({
    label,
    description: label === "auto" ? "From headwater.toml, or detected" : undefined,
  }));
  const dialect = (await vscode.window.showQuickPick(dialects, { title: "SQL dialect" }))?.label;
  if (!dialect) return;
  const scopes = [
    { label: "This workspace", description: "The setting headwater.dialect", editor: undefined },
    { label: "This file", description: "A comment at its top, which works in any editor", editor },
  ];
  const scope = editor ? await vscode.window.showQuickPick(scopes, { title: `Use ${dialect} for` }) : scopes[0];
  if (scope?.editor) {
    await setComment(scope.editor, dialect);
  } else if (scope) {
    const isGlobal = !vscode.workspace.workspaceFolders?.length;
    await vscode.workspace.getConfiguration("headwater").update("dialect", dialect, isGlobal);
  }
}

async function setComment(editor: vscode.TextEditor, dialect: string): Promise<void> {
  const { document } = editor;
  const found = COMMENT.exec(document.getText());
  const start = found?.index ?? 0;
  const range = new vscode.Range(document.positionAt(start), document.positionAt(start + (found?.[0].length ?? 0)));
  await editor.edit((edit) => edit.replace(range, dialect === "auto" ? "" : `-- headwater: dialect=${dialect}\n`));
}
