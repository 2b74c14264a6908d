import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { Language, Parser } from 'web-tree-sitter';
import { withoutHereDocuments } from './here-documents.ts';
import type { Script, Word } from './script.ts';
import { ScriptReader } from './script-reader.ts';

let loading: Promise<Parser> | undefined;

/**
 * Optimising the grammar's huge lexer would cost 60 MB and a second of CPU, to save microseconds a line. V8 accepts cached
 * code only under the flags that it was made with, so they are put back after each use.
 */
function setOptimising(isOn: boolean): void {
  for (const flag of ['wasm-tier-up', 'wasm-dynamic-tiering']) setFlagsFromString(`--${isOn ? '' : 'no-'}${flag}`);
}

async function load(): Promise<Parser> {
  setOptimising(false);
  try {
    await Parser.init();
    const grammar = createRequire(import.meta.url).resolve('tree-sitter-bash/tree-sitter-bash.wasm');
    return new Parser().setLanguage(await Language.load(grammar));
  } finally {
    setOptimising(true);
  }
}

export async function parseBash(line: string): Promise<Script> {
  loading ??= load();
  const parser = await loading;
  const script = read(parser, line);
  if (script.understood || !line.includes('<<')) return script;
  const plain = withoutHereDocuments(line);
  const simpler = plain && read(parser, plain.line, plain.inputs);
  return simpler?.understood ? simpler : script;
}

function read(parser: Parser, line: string, inputs?: Map<string, Word>): Script {
  setOptimising(false);
  const tree = parser.parse(line);
  try {
    if (!tree) throw new Error('The shell grammar gave no result');
    return new ScriptReader(line, inputs).read(tree.rootNode);
  } finally {
    tree?.delete();
    setOptimising(true);
  }
}
