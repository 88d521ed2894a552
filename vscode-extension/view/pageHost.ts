import { html } from "./dom";
import type { Host, Listener } from "./host";
import type { Card, GraphAnswer, GraphQuery, Location, Match } from "./protocol";

const MOST_MATCHES = 50;

/** What the page holds beside its cards. */
interface Opening {
  answer: GraphAnswer;
  blockSize: number;
}

interface Name {
  match: Match;
  /** In lower case, after a dot. */
  text: string;
}

/** Answers as the server would, from the blocks of an exported page. Each is unpacked when it is first needed. */
export class PageHost implements Host {
  readonly hasCursor = false;
  private readonly blocks = new Map<string, Promise<unknown>>();
  private names: Name[] | undefined;

  listen(listener: Listener): void {
    this.block<Opening>("opening").then(
      ({ answer }) => listener.start(answer.focus),
      () => listener.start(null),
    );
  }

  async ask({ relations, search }: GraphQuery): Promise<GraphAnswer> {
    const { answer, blockSize } = await this.block<Opening>("opening");
    if (search !== undefined) return { focus: null, cards: [], matches: await this.search(search.toLowerCase()) };
    if (relations === undefined) return answer;
    const wanted = new Set(relations);
    const numbers = new Set(relations.map((id) => Math.floor(Number(id) / blockSize)));
    const blocks = await Promise.all([...numbers].map((number) => this.block<Card[] | null>(`cards-${number}`)));
    return {
      focus: null,
      cards: blocks.flatMap((cards) => cards ?? []).filter(({ id }) => wanted.has(id)),
      matches: [],
    };
  }

  reveal(location: Location): void {
    void this.block<Record<string, string>>("files").then((files) => showSql(files[location.uri] ?? "", location));
  }

  save(svg: string): void {
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    html("a", { href, download: "lineage.svg" }).click();
    URL.revokeObjectURL(href);
  }

  /** Whole names first, then relations before columns, then the shortest. */
  private async search(wanted: string): Promise<Match[]> {
    const matches = await this.block<Match[]>("names");
    this.names ??= matches.map((match) => ({ match, text: `.${match.label.toLowerCase()}` }));
    return this.names
      .filter(({ text }) => text.includes(wanted, 1))
      .map(({ match, text }) => ({
        match,
        rank: (text.endsWith(`.${wanted}`) ? 0 : 2) + Number(match.column !== null),
      }))
      .sort((a, b) => a.rank - b.rank || a.match.label.length - b.match.label.length)
      .slice(0, MOST_MATCHES)
      .map(({ match }) => match);
  }

  private block<T>(id: string): Promise<T> {
    if (!this.blocks.has(id)) this.blocks.set(id, unpack(document.getElementById(id)?.textContent));
    return this.blocks.get(id) as Promise<T>;
  }
}

async function unpack(base64: string | undefined): Promise<unknown> {
  if (!base64) return null;
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function showSql(text: string, { uri, range: { start, end } }: Location): void {
  const lines = text.split(/\r\n?|\n/);
  const first = lines[start.line] ?? "";
  const stop = end.line === start.line ? end.character : first.length;
  const mark = html("mark", {}, first.slice(start.character, stop));
  const before = [...lines.slice(0, start.line), first.slice(0, start.character)].join("\n");
  const after = [first.slice(stop), ...lines.slice(start.line + 1)].join("\n");
  const close = html("form", { method: "dialog" }, html("button", {}, "Close"));
  const note = html("span", { class: "muted" }, "… stands for values, comments and statements without lineage");
  const dialog = html(
    "dialog",
    { "aria-label": uri },
    html("header", {}, html("strong", {}, `${uri}:${start.line + 1}`), note, close),
    html("pre", { tabindex: 0 }, before, mark, after),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  mark.scrollIntoView({ block: "center" });
}
