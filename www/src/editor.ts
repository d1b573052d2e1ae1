// CodeMirror, behind the few calls that the Rust side makes.
//
// It lives in a shadow root because only there does CodeMirror style itself without a <style>
// element, which the page's content security policy forbids.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, diagnosticCount, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension, type Text, type Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import styles from "../styles/editor.css" with { type: "text" };
import { overlays, setOverlay } from "./overlay";
import { pressureGutter, showPressure } from "./pressure";
import type { Bar, EditorEvent, Mark, Pressure, Problem } from "./protocol";
import { syntax } from "./syntax";

/** Marks a change that the Rust side made, and so need not hear of. */
const fromPage = Annotation.define<true>();
const language = new Compartment();
/** Files whose undo history and cursor are kept while another is shown. */
const PARKED_FILES = 16;

function isByUser(transaction: Transaction): boolean {
  return !transaction.annotation(fromPage);
}

function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
}

function toDiagnostic(doc: Text, { line, columns, severity, message }: Problem): Diagnostic {
  const { from, length, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  const [start, end] = columns ?? [length - text.trimStart().length, length];
  const range = { from: from + Math.min(start, length), to: from + Math.min(end, length) };
  return { ...range, severity: severity === "note" ? "info" : severity, message };
}

export class Editor {
  readonly #view: EditorView;
  readonly #emit: (event: EditorEvent) => void;
  readonly #parked = new Map<string, EditorState>();
  #key = "";
  /** CodeMirror holds lines without their ends, so the file's own kind is put back on the way out. */
  #lineEnd = "\n";

  constructor(host: HTMLElement, emit: (event: EditorEvent) => void) {
    const root = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    this.#emit = emit;
    this.#view = new EditorView({ parent: root, root, dispatchTransactions: (all) => this.#apply(all) });
  }

  /** Shows a file. One that was shown before, by the same key, keeps its undo history. */
  show(key: string, text: string, readOnly: boolean): void {
    if (key !== this.#key) {
      this.#park();
      this.#view.setState(this.#parked.get(key) ?? this.#newState(text, readOnly));
      this.#parked.delete(key);
      this.#key = key;
    }
    this.#replace(text);
    this.#reportViewport();
  }

  setAssembly(isAssembly: boolean): void {
    this.#view.dispatch({ effects: language.reconfigure(syntax(isAssembly)) });
  }

  setPressure(pressure: Pressure): void {
    showPressure(this.#view, pressure);
  }

  setOverlay(marks: Mark[], bars: Bar[]): void {
    this.#view.dispatch({ effects: setOverlay.of({ marks, bars }) });
  }

  setProblems(problems: Problem[]): void {
    const { state } = this.#view;
    if (problems.length === 0 && diagnosticCount(state) === 0) return;
    const diagnostics = problems.map((problem) => toDiagnostic(state.doc, problem));
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  /** Puts the cursor on a line and brings it into view, leaving the focus where it is. */
  reveal(line: number): void {
    const { doc } = this.#view.state;
    const { from } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    const { top, bottom } = this.#view.scrollDOM.getBoundingClientRect();
    const place = this.#view.coordsAtPos(from);
    const inView = place !== null && place.top >= top && place.bottom <= bottom;
    const effects = EditorView.scrollIntoView(from, { y: inView ? "nearest" : "center" });
    this.#view.dispatch({ selection: { anchor: from }, effects, annotations: fromPage.of(true) });
  }

  destroy(): void {
    this.#view.destroy();
  }

  #park(): void {
    if (this.#key) this.#parked.set(this.#key, this.#view.state);
    for (const key of [...this.#parked.keys()].slice(0, -PARKED_FILES)) this.#parked.delete(key);
  }

  #replace(text: string): void {
    const { state } = this.#view;
    const insert = state.toText(text);
    this.#lineEnd = lineEndOf(text);
    if (insert.eq(state.doc)) return;
    this.#view.dispatch({ changes: { from: 0, to: state.doc.length, insert }, annotations: fromPage.of(true) });
  }

  #newState(doc: string, readOnly: boolean): EditorState {
    const extensions: Extension = [
      lineNumbers(),
      pressureGutter(this.#emit),
      overlays(this.#emit),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      search({ top: true }),
      bracketMatching(),
      indentOnInput(),
      indentUnit.of("    "),
      placeholder("Paste a HIP, CUDA or OpenCL kernel, PTX or AMDGCN assembly, or drop files here."),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      language.of(syntax(false)),
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({
        "aria-label": "Source code. Press Escape, then Tab, to leave.",
        tabindex: "0",
      }),
      EditorView.updateListener.of((update) => this.#updated(update)),
      EditorView.domEventHandlers({
        paste: (event) => this.#pasteOverEverything(event),
        // The page opens dropped files as tabs.
        drop: (event) => event.dataTransfer?.types.includes("Files"),
      }),
    ];
    return EditorState.create({ doc, extensions });
  }

  /** A paste that replaces the whole file brings its own line ends, and is passed on byte for byte. */
  #pasteOverEverything(event: ClipboardEvent): boolean {
    const { doc, selection, readOnly } = this.#view.state;
    const text = event.clipboardData?.getData("text/plain");
    if (!text || readOnly || selection.main.to - selection.main.from < doc.length) return false;
    this.#replace(text);
    this.reveal(1);
    this.#emit({ edit: { text, line: 1 } });
    return true;
  }

  /** An edit goes out before it is drawn, so that the worker and the editor work on it side by side. */
  #apply(transactions: readonly Transaction[]): void {
    const edit = transactions.findLast((transaction) => transaction.docChanged && isByUser(transaction));
    if (edit) {
      const { newDoc: doc, newSelection: selection } = edit;
      const text = doc.sliceString(0, doc.length, this.#lineEnd);
      this.#emit({ edit: { text, line: doc.lineAt(selection.main.head).number } });
    }
    this.#view.update(transactions);
  }

  #updated({ state, transactions, docChanged, selectionSet, viewportChanged }: ViewUpdate): void {
    if (selectionSet && !docChanged && transactions.every(isByUser)) {
      const { head } = state.selection.main;
      const word = state.wordAt(head);
      const line = state.doc.lineAt(head).number;
      this.#emit({ cursor: { line, word: word ? state.sliceDoc(word.from, word.to) : "" } });
    }
    if (viewportChanged) this.#reportViewport();
  }

  #reportViewport(): void {
    const { state, viewport } = this.#view;
    const [first, last] = [state.doc.lineAt(viewport.from).number, state.doc.lineAt(viewport.to).number];
    this.#emit({ viewport: [first, last] });
  }
}
