// What the editor draws around the text: pressure and live ranges in gutters, and marks on lines.
// Each is worked out for the lines in view only, so its cost does not grow with the file.

import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter } from "@codemirror/view";
import type { Bar, EditorEvent, Overlay, Pressure } from "./protocol";

export const setPressure = StateEffect.define<Pressure>();
export const setOverlay = StateEffect.define<Overlay>();

/** A field that holds the last value of an effect. */
function latest<T>(type: ReturnType<typeof StateEffect.define<T>>, initial: T): StateField<T> {
  return StateField.define({
    create: () => initial,
    update: (value, { effects }) => effects.findLast((effect) => effect.is(type))?.value ?? value,
  });
}

const pressure = latest(setPressure, { lines: [], peak: 0, units: ["", ""] });
const overlay = latest(setOverlay, { marks: [], bars: [] });

function element(className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement("span"), { className, textContent: text });
}

class PressureMarker extends GutterMarker {
  constructor(
    readonly vgprs: number,
    readonly peak: number,
    readonly title: string,
  ) {
    super();
  }

  override eq(other: PressureMarker): boolean {
    return other.title === this.title && other.peak === this.peak;
  }

  override toDOM(): HTMLElement {
    const atPeak = this.vgprs > 0 && this.vgprs === this.peak;
    const marker = element(atPeak ? "pressure peak" : "pressure");
    const bar = element("fill");
    bar.style.width = `${(100 * this.vgprs) / Math.max(1, this.peak)}%`;
    marker.append(bar, element("count", `${atPeak ? "▲" : ""}${this.vgprs}`));
    marker.title = this.title;
    return marker;
  }
}

function pressureMarker(state: EditorState, line: number): GutterMarker | null {
  const { lines, peak, units } = state.field(pressure);
  const figures = lines.find((it) => it.line === line);
  if (!figures) return null;
  const scalars = figures.sgprs > 0 ? ` and ${figures.sgprs} ${units[1]}s` : "";
  const title = `Line ${line}: ${figures.vgprs} ${units[0]}s${scalars} hold live values`;
  return new PressureMarker(figures.vgprs, peak, title);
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

export function annotations(emit: (event: EditorEvent) => void): Extension {
  const lineAt = (view: EditorView, offset: number): number => view.state.doc.lineAt(offset).number;
  return [
    pressure,
    overlay,
    EditorView.decorations.compute([overlay, "doc"], markedLines),
    gutter({
      class: "pressure-gutter",
      renderEmptyElements: true,
      lineMarker: (view, { from }) => pressureMarker(view.state, lineAt(view, from)),
      lineMarkerChange: ({ startState, state }) => startState.field(pressure) !== state.field(pressure),
      domEventHandlers: {
        click: (view, { from }) => {
          emit({ gutter: { line: lineAt(view, from) } });
          return true;
        },
      },
    }),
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
