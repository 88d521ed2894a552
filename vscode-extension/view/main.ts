/** The lineage graph, for the editor's panel and for the page that `headwater graph` writes. */

import { App } from "./app";
import { type Editor, EditorHost } from "./editorHost";
import { PageHost } from "./pageHost";
import "./graph.css";

declare const acquireVsCodeApi: () => Editor;

document.body.classList.toggle("high-contrast", matchMedia("(prefers-contrast: more), (forced-colors)").matches);

const packed = document.getElementById("lineage")?.textContent;
if (packed) {
  PageHost.unpack(packed).then(
    (host) => new App(host),
    (error: unknown) => (document.body.textContent = `This page's lineage could not be read. ${String(error)}`),
  );
} else {
  new App(new EditorHost(acquireVsCodeApi()));
}
