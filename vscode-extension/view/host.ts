import type { Focus, GraphAnswer, GraphQuery, Location } from "./protocol";

/** What the view needs from around it: an editor, or the data inside an exported page. */
export interface Host {
  hasCursor: boolean;
  listen(listener: Listener): void;
  ask(query: GraphQuery): Promise<GraphAnswer>;
  reveal(location: Location): void;
  save(svg: string): void;
}

export interface Listener {
  /** Opens on a focus, or without one on an overview. */
  start(focus: Focus | null): void;
  cursorMoved(focus: Focus): void;
  workspaceChanged(): void;
}
