import * as vscode from "vscode";
import { Debounced, isServed, placeOf, reveal, withoutIcons } from "./editor";
import { isGuest } from "./hosts";
import type { Server } from "./server";

const DIALECT_SOURCES = {
  comment: "from a comment in this file",
  flag: "from the setting headwater.dialect",
  settings: "from headwater.toml",
  detected: "as detected",
};

/** The server's state, the open file's dialect, and how many statements were not analysed. */
export class StatusBar {
  private readonly state = item("state", "Headwater", 103, "headwater.showLog");
  private readonly dialect = item("dialect", "SQL Dialect", 102, "headwater.selectDialect");
  private readonly unanalysed = item("unanalysed", "Statements Not Analysed", 101, "headwater.listUnanalysed");

  constructor(
    private readonly server: Server,
    { subscriptions }: vscode.ExtensionContext,
  ) {
    const refresh = new Debounced(150, () => this.refresh());
    subscriptions.push(
      this.state,
      this.dialect,
      this.unanalysed,
      refresh,
      server.onDidChange(() => this.showStatus()),
      server.onDidChange(refresh.call),
      vscode.window.onDidChangeActiveTextEditor(() => this.showStatus()),
      vscode.window.onDidChangeActiveTextEditor(refresh.call),
      vscode.workspace.onDidChangeTextDocument(({ document }) => isServed(document) && refresh.call()),
    );
  }

  async listUnanalysed(): Promise<void> {
    const statements = await this.server.ask("headwater/unanalysed", {});
    const items = statements.map(({ location, message }) => ({
      label: withoutIcons(placeOf(location)),
      detail: withoutIcons(message),
      location,
    }));
    const title = items.length ? "Statements whose lineage is missing" : "Every statement was analysed";
    const picked = await vscode.window.showQuickPick(items, { title, matchOnDetail: true });
    if (picked) await reveal(picked.location);
  }

  private showStatus(): void {
    const { status } = this.server;
    const document = vscode.window.activeTextEditor?.document;
    if (status === "unneeded" || (document && isGuest(document) && status !== "stopped")) {
      this.state.hide();
      this.unanalysed.hide();
      return;
    }
    this.state.command = status === "stopped" ? "headwater.restart" : "headwater.showLog";
    if (typeof status === "string") {
      this.state.text = status === "stopped" ? "$(error) Headwater stopped" : "$(sync~spin) Headwater starting";
      this.state.tooltip = status === "stopped" ? "Restart the server" : "Show the log";
      this.unanalysed.hide();
    } else {
      this.state.text = status.indexing ? "$(sync~spin) Headwater indexing" : "$(check) Headwater";
      this.state.tooltip = `Files: ${status.files}. Statements: ${status.statements}. Click to show the log.`;
      this.unanalysed.text = `$(warning) ${status.unanalysed} not analysed`;
      this.unanalysed.tooltip = "List the statements whose lineage is missing";
      if (status.unanalysed) this.unanalysed.show();
      else this.unanalysed.hide();
    }
    this.state.show();
  }

  private async refresh(): Promise<void> {
    if (this.server.status === "unneeded") return;
    const document = vscode.window.activeTextEditor?.document;
    const textDocument = document && isServed(document) && { uri: document.uri.toString() };
    const info = textDocument && (await this.server.ask("headwater/fileInfo", { textDocument }).catch(() => null));
    if (document !== vscode.window.activeTextEditor?.document) return;
    void vscode.commands.executeCommand("setContext", "headwater.hasSql", Boolean(info));
    if (!info || isGuest(document)) return this.dialect.hide();
    this.dialect.text = `$(database) ${info.dialect}`;
    this.dialect.tooltip = `The SQL dialect, ${DIALECT_SOURCES[info.dialectSource]}. Click to change it.`;
    this.dialect.show();
  }
}

function item(id: string, name: string, priority: number, command: string): vscode.StatusBarItem {
  const created = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Right, priority);
  return Object.assign(created, { name, command });
}
