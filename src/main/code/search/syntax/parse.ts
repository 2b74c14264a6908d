import c from '@ast-grep/lang-c';
import cpp from '@ast-grep/lang-cpp';
import go from '@ast-grep/lang-go';
import java from '@ast-grep/lang-java';
import python from '@ast-grep/lang-python';
import rust from '@ast-grep/lang-rust';
import astGrep, { type SgNode } from '@ast-grep/napi';
import { unpackedPath } from '../../../config/paths.ts';
import type { SyntaxLanguage } from './languages.ts';

// ast-grep takes one registration a process, so every grammar is named here.
const packs = Object.entries({ c, cpp, go, java, python, rust });
astGrep.registerDynamicLanguage(
  Object.fromEntries(packs.map(([name, pack]) => [name, { ...pack, libraryPath: unpackedPath(pack.libraryPath) }])),
);

export function parse(language: SyntaxLanguage, text: string): SgNode {
  return astGrep.parse(language.grammar, text).root();
}
