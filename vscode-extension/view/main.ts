/** The lineage graph, for the editor's panel and for the page that `headwater graph` writes. */

import { App } from "./app";
import { type Editor, EditorHost } from "./editorHost";
import { PageHost } from "./pageHost";
import "./graph.css";

declare const acquireVsCodeApi: () => Editor;

document.body.classList.toggle("high-contrast", matchMedia("(prefers-contrast: more), (forced-colors)").matches);

if (document.getElementById("opening")) {
  new App(new PageHost());
} else {
  new App(new EditorHost(acquireVsCodeApi()));
}
