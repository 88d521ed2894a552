import * as vscode from "vscode";
import type { Position } from "vscode-languageclient/node";
import { selectDialect } from "./dialect";
import { cursorOf, LANGUAGES, sqlEditor } from "./editor";
import { GraphPanel } from "./graphPanel";
import { ReportView } from "./reportView";
import { Server } from "./server";
import { StatusBar } from "./statusBar";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const statusBar = new StatusBar(server, context);
  const graph = new GraphPanel(server, context);
  const commands = {
    goToSource: () => vscode.commands.executeCommand("editor.action.revealDeclaration"),
    findDependents: reportCommand(new ReportView("dependents", server, context)),
    findSources: reportCommand(new ReportView("sources", server, context)),
    showGraph: () => graph.show(),
    selectDialect,
    listUnanalysed: () => statusBar.listUnanalysed(),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`headwater.${name}`, run)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (["python", "serverPath"].some((name) => change.affectsConfiguration(`headwater.${name}`))) {
        await server.restart();
      }
    }),
  );
  void vscode.commands.executeCommand("setContext", "headwater.languages", LANGUAGES);
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

/** A code lens passes its own place. A menu or a key means the cursor's. */
function reportCommand(view: ReportView) {
  return async (uri?: unknown, position?: Position) => {
    const editor = sqlEditor();
    if (typeof uri === "string" && position) await view.show({ textDocument: { uri }, position });
    else if (editor) await view.show(cursorOf(editor));
    else void vscode.window.showInformationMessage("Open a SQL file, and put the cursor on a column or a table.");
  };
}
