import { html } from "./dom";
import type { Host, Listener } from "./host";
import type { Card, GraphAnswer, GraphQuery, Location, Match } from "./protocol";

const MOST_MATCHES = 50;

/** What `headwater graph` packs into a page. */
interface Packed {
  opening: GraphAnswer;
  cards: Card[];
  files: Record<string, string>;
}

/** Answers from the data in an exported page, as the server would. */
export class PageHost implements Host {
  readonly hasCursor = false;
  private readonly cards: Map<string, Card>;
  private names: { match: Match; text: string; last: string }[] | undefined;

  private constructor(private readonly data: Packed) {
    this.cards = new Map(data.cards.map((card) => [card.id, card]));
  }

  static async unpack(base64: string): Promise<PageHost> {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new PageHost((await new Response(json).json()) as Packed);
  }

  listen(listener: Listener): void {
    listener.start(this.data.opening.focus);
  }

  ask({ relations, search }: GraphQuery): Promise<GraphAnswer> {
    if (relations === undefined && search === undefined) return Promise.resolve(this.data.opening);
    const cards = (relations ?? []).flatMap((id) => this.cards.get(id) ?? []);
    return Promise.resolve({ focus: null, cards, matches: search ? this.search(search.toLowerCase()) : [] });
  }

  reveal({ uri, range: { start, end } }: Location): void {
    const lines = (this.data.files[uri] ?? "").split(/\r\n?|\n/);
    const first = lines[start.line] ?? "";
    const stop = end.line === start.line ? end.character : first.length;
    const mark = html("mark", {}, first.slice(start.character, stop));
    const before = [...lines.slice(0, start.line), first.slice(0, start.character)].join("\n");
    const after = [first.slice(stop), ...lines.slice(start.line + 1)].join("\n");
    const close = html("form", { method: "dialog" }, html("button", {}, "Close"));
    const dialog = html(
      "dialog",
      { "aria-label": uri },
      html("header", {}, html("strong", {}, `${uri}:${start.line + 1}`), close),
      html("pre", { tabindex: 0 }, before, mark, after),
    );
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
    mark.scrollIntoView({ block: "center" });
  }

  save(svg: string): void {
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    html("a", { href, download: "lineage.svg" }).click();
    URL.revokeObjectURL(href);
  }

  /** Whole names first, then relations before columns, then the shortest. */
  private search(wanted: string): Match[] {
    this.names ??= this.data.cards.flatMap(matchesIn).map((match) => {
      const text = match.label.toLowerCase();
      return { match, text, last: text.slice(text.lastIndexOf(".") + 1) };
    });
    return this.names
      .filter(({ text }) => text.includes(wanted))
      .map(({ match, text, last }) => ({
        match,
        rank: (text === wanted || last === wanted ? 0 : 2) + (match.column === null ? 0 : 1),
      }))
      .sort((a, b) => a.rank - b.rank || a.match.label.length - b.match.label.length)
      .slice(0, MOST_MATCHES)
      .map(({ match }) => match);
  }
}

function matchesIn({ id, name, columns }: Card): Match[] {
  return [
    { relation: id, column: null, label: name },
    ...columns.map((column) => ({ relation: id, column: column.id, label: `${name}.${column.name}` })),
  ];
}
