import 'monaco-editor/features/clipboard/register.js';
import 'monaco-editor/features/codicon/register.js';
import 'monaco-editor/features/diffEditor/register.js';
import 'monaco-editor/features/find/register.js';
import 'monaco-editor/features/hover/register.js';
import 'monaco-editor/features/multicursor/register.js';
import 'monaco-editor/features/unicodeHighlighter/register.js';
import 'monaco-editor/features/wordOperations/register.js';
import 'monaco-editor/languages/definitions/register.all.js';
import EditorWorker from 'monaco-editor/editor/editor.worker.js?worker';
import { editor, languages, MarkerSeverity } from 'monaco-editor/editor.js';
import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import type { Finding } from '../../../shared/views.ts';
import { tokenColor, useTheme } from '../../ui/theme.ts';

export { editor } from 'monaco-editor/editor.js';

self.MonacoEnvironment = { getWorker: () => new EditorWorker() };

/** Each colour is a token of ours, with an opacity where it lies over text. */
const colors = {
  'editor.background': '--bg',
  'editor.foreground': '--text',
  'editorLineNumber.foreground': '--text-faint',
  'editorLineNumber.activeForeground': '--text',
  'editorLineNumber.dimmedForeground': '--text-faint',
  'editor.lineHighlightBackground': '--bg-hover',
  'editor.selectionBackground': '--accent 40',
  'editorWidget.background': '--bg-raised',
  'editorWidget.border': '--border-strong',
  'editorHoverWidget.background': '--bg-raised',
  'editorIndentGuide.background1': '--border',
  ...Object.fromEntries([1, 2, 3].map((depth) => [`editorBracketHighlight.foreground${depth}`, '--text'])),
  'editorError.foreground': '--danger',
  'editorWarning.foreground': '--warning',
  'editorInfo.foreground': '--accent',
  'diffEditor.insertedLineBackground': '--success 16',
  'diffEditor.insertedTextBackground': '--success 1a',
  'diffEditor.removedLineBackground': '--danger 14',
  'diffEditor.removedTextBackground': '--danger 18',
  'diffEditor.diagonalFill': '--border',
  'scrollbar.shadow': '--border',
  focusBorder: '--accent',
};

const syntax = {
  '--text': ['', 'delimiter', 'identifier', 'variable'],
  '--text-faint': ['comment', 'metatag', 'annotation'],
  '--syntax-keyword': ['keyword', 'tag'],
  '--syntax-string': ['string', 'regexp', 'attribute.value'],
  '--syntax-number': ['number', 'constant'],
  '--syntax-name': ['attribute.name', 'key', 'predefined'],
  '--syntax-type': ['type'],
};

function paint() {
  const solid = (token: string) => tokenColor(token).slice(0, 7);
  const color = ([token = '', opacity]: string[]) => (opacity ? solid(token) + opacity : tokenColor(token));
  editor.defineTheme('tenon', {
    base: useTheme.getState().dark ? 'vs-dark' : 'vs',
    inherit: false,
    rules: Object.entries(syntax).flatMap(([ours, tokens]) =>
      tokens.map((token) => ({ token, foreground: solid(ours) })),
    ),
    colors: Object.fromEntries(Object.entries(colors).map(([name, value]) => [name, color(value.split(' '))])),
  });
  editor.setTheme('tenon');
}

paint();
useTheme.subscribe(paint);

export const commonOptions = {
  automaticLayout: true,
  fontFamily: getComputedStyle(document.body).getPropertyValue('--font-mono'),
  fontSize: 12,
  lineHeight: 19,
  lineNumbersMinChars: 5,
  lineDecorationsWidth: 18,
  hideCursorInOverviewRuler: true,
  minimap: { enabled: false },
  folding: false,
  scrollBeyondLastLine: false,
  scrollbar: { verticalScrollbarSize: 10, horizontalScrollbarSize: 10 },
  overviewRulerBorder: false,
  renderLineHighlightOnlyWhenFocus: true,
  fixedOverflowWidgets: true,
  padding: { bottom: 12 },
} satisfies editor.IEditorOptions;

/** Monaco's own JSON mode brings a language server with it, and JavaScript's colours fit as well. */
function languageOf(path: string): string | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1).replace(/\.json[c5l]?$/, '.js');
  const fits = ({ filenames, extensions }: languages.ILanguageExtensionPoint) =>
    filenames?.includes(name) || extensions?.some((extension) => name.toLowerCase().endsWith(extension));
  return languages.getLanguages().find(fits)?.id;
}

/** The engine sends `\n` and puts the file's own endings back, so the model must never guess another. */
export function createModel(path: string, text: string): editor.ITextModel {
  const model = editor.createModel(text, languageOf(path));
  model.setEOL(editor.EndOfLineSequence.LF);
  model.updateOptions({ bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false } });
  return model;
}

export function textIn(model: editor.ITextModel): string {
  return model.getValue(editor.EndOfLinePreference.LF, true);
}

/** Changes only the lines that differ, as one step that Ctrl+Z undoes. */
export function setText(model: editor.ITextModel, text: string) {
  const shown = textIn(model);
  if (shown === text) return;
  const [old, next] = [splitLines(shown), splitLines(text)];
  const edits = lineEdits(old, next).map(({ from, to, start, end }) => ({
    range: { startLineNumber: from + 1, startColumn: 1, endLineNumber: to + 1, endColumn: 1 },
    text: next.slice(start, end).join(''),
  }));
  model.pushStackElement();
  model.pushEditOperations(null, edits, () => null);
  model.pushStackElement();
}

/** The engine counts columns in characters, and Monaco in UTF-16 units. */
export function positionOf(model: editor.ITextModel, line: number, column = 1) {
  const lineNumber = Math.max(1, Math.min(line, model.getLineCount()));
  const before = [...model.getLineContent(lineNumber)].slice(0, column - 1).join('');
  return { lineNumber, column: before.length + 1 };
}

export function pointOf(model: editor.ITextModel, { lineNumber, column }: { lineNumber: number; column: number }) {
  return { line: lineNumber, column: [...model.getLineContent(lineNumber).slice(0, column - 1)].length + 1 };
}

const severities = { error: MarkerSeverity.Error, warning: MarkerSeverity.Warning, info: MarkerSeverity.Info };

/** Underlines the word at each finding, or its whole line if it has no column. */
export function setFindings(model: editor.ITextModel, findings: Finding[]) {
  const markers = findings.map(({ line, column, message, severity }) => {
    const { lineNumber, column: at } = positionOf(model, line, column);
    return {
      ...{ startLineNumber: lineNumber, endLineNumber: lineNumber, message, severity: severities[severity] },
      startColumn: column ? at : model.getLineFirstNonWhitespaceColumn(lineNumber),
      endColumn: column ? at : model.getLineMaxColumn(lineNumber),
    };
  });
  editor.setModelMarkers(model, 'tenon', markers);
}
