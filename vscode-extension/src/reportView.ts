import * as vscode from "vscode";
import type { TextDocumentPositionParams } from "vscode-languageclient/node";
import { placeOf } from "./editor";
import type { Group, Item } from "./protocol";
import type { Server } from "./server";

/** A longer group opens closed, so that the groups after it stay in sight. */
const OPEN_GROUP_SIZE = 30;

const ICONS: Record<string, [string, string?]> = {
  breaks: ["error", "list.errorForeground"],
  values: ["symbol-field", "charts.blue"],
  rows: ["filter", "list.warningForeground"],
  star: ["copy"],
  unknown: ["question"],
};

/** A tree of a column's dependents or sources, grouped by consequence. */
export class ReportView implements vscode.TreeDataProvider<Group | Item> {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view: vscode.TreeView<Group | Item>;
  private groups: Group[] = [];
  private generation = 0;

  constructor(
    private readonly name: "dependents" | "sources",
    private readonly server: Server,
    { subscriptions }: vscode.ExtensionContext,
  ) {
    this.view = vscode.window.createTreeView(`headwater.${name}`, { treeDataProvider: this, showCollapseAll: true });
    subscriptions.push(this.view, this.changes);
  }

  async show(cursor: TextDocumentPositionParams): Promise<void> {
    const generation = ++this.generation;
    const report = await vscode.window.withProgress({ location: { viewId: `headwater.${this.name}` } }, () =>
      this.server.ask(`headwater/${this.name}`, cursor),
    );
    if (generation !== this.generation) return;
    this.groups = report?.groups.filter(({ items }) => items.length) ?? [];
    this.view.message = report?.subject ?? "There is no column or table at the cursor.";
    if (report && !this.groups.length) this.view.message += ` has no ${this.name} in this workspace.`;
    this.changes.fire();
    await vscode.commands.executeCommand(`headwater.${this.name}.focus`);
  }

  getChildren(parent?: Group | Item): (Group | Item)[] {
    if (!parent) return this.groups;
    return "items" in parent ? parent.items : [];
  }

  getTreeItem(node: Group | Item): vscode.TreeItem {
    return "items" in node ? this.groupRow(node) : itemRow(node);
  }

  private groupRow({ kind, title, items }: Group): vscode.TreeItem {
    const [icon, colour] = ICONS[kind] ?? ["symbol-field"];
    const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return {
      // A new id for each report, or the tree would keep the last report's folding.
      id: `${this.generation} ${kind} ${title}`,
      label: title,
      description: String(items.length),
      iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
      collapsibleState: items.length > OPEN_GROUP_SIZE ? Collapsed : Expanded,
    };
  }
}

function itemRow({ label, detail, certainty, path, location }: Item): vscode.TreeItem {
  const description = [certainty === "proven" ? "" : `(${certainty})`, detail].filter(Boolean).join(" ");
  return {
    label,
    description,
    tooltip: [label, description, path.join(" → "), location && placeOf(location)].filter(Boolean).join("\n"),
    command: location
      ? { command: "headwater.reveal", title: "Open", arguments: [location, { preserveFocus: true }] }
      : undefined,
  };
}
