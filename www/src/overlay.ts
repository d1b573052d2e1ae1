// What the open tab draws around the text: live ranges in a gutter, and marks on lines.
// The bars are worked out for the lines in view only, so their cost does not grow with the file.

import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter } from "@codemirror/view";
import type { Bar, EditorEvent, Overlay } from "./protocol";

export const setOverlay = StateEffect.define<Overlay>();

const overlay = StateField.define<Overlay>({
  create: () => ({ marks: [], bars: [] }),
  update: (value, { effects }) => effects.findLast((effect) => effect.is(setOverlay))?.value ?? value,
});

function element(className: string): HTMLElement {
  return Object.assign(document.createElement("span"), { className });
}

class BarsMarker extends GutterMarker {
  constructor(
    readonly bars: Bar[],
    readonly line: number,
  ) {
    super();
  }

  override eq(other: BarsMarker): boolean {
    return other.bars === this.bars && other.line === this.line;
  }

  override toDOM(): HTMLElement {
    const row = element("bars");
    for (const bar of this.bars) {
      const cell = row.appendChild(element("bar"));
      const run = bar.runs.find(([first, last]) => first <= this.line && this.line <= last);
      if (!run) continue;
      cell.classList.add(bar.class);
      cell.classList.toggle("first", run[0] === this.line);
      cell.classList.toggle("last", run[1] === this.line);
      cell.classList.toggle("selected", bar.selected);
      cell.title = bar.name;
      cell.dataset.name = bar.name;
    }
    return row;
  }
}

function markedLines(state: EditorState): DecorationSet {
  const marks = state.field(overlay).marks.filter(({ line }) => line >= 1 && line <= state.doc.lines);
  const decorations = marks.map(({ line, tone, label }) =>
    Decoration.line({ class: `mark ${tone}`, attributes: { "data-label": label } }).range(state.doc.line(line).from),
  );
  return Decoration.set(decorations, true);
}

export function overlays(emit: (event: EditorEvent) => void): Extension {
  const lineAt = (view: EditorView, offset: number): number => view.state.doc.lineAt(offset).number;
  return [
    overlay,
    EditorView.decorations.compute([overlay, "doc"], markedLines),
    gutter({
      class: "bars-gutter",
      lineMarker: (view, { from }) => {
        const { bars } = view.state.field(overlay);
        return bars.length > 0 ? new BarsMarker(bars, lineAt(view, from)) : null;
      },
      lineMarkerChange: ({ startState, state }) => startState.field(overlay) !== state.field(overlay),
      domEventHandlers: {
        click: (view, { from }, { target }) => {
          const name = target instanceof HTMLElement ? target.dataset.name : undefined;
          if (name) emit({ bar: { line: lineAt(view, from), name } });
          return true;
        },
      },
    }),
  ];
}
