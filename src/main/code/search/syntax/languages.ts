import { posix } from 'node:path';

export interface SyntaxLanguage {
  /** ast-grep's name for the grammar. */
  grammar: string;
  /** What a person may call it. The first is its own name. */
  names: [string, ...string[]];
  extensions: string[];
  /** Code that goes before and after a statement to make a whole file of it. */
  aroundStatement?: [string, string];
  /** The kinds of node that define a symbol, with what to call each. */
  symbols: Record<string, string>;
}

const javascript = {
  function_declaration: 'function',
  generator_function_declaration: 'function',
  class_declaration: 'class',
  method_definition: 'method',
  variable_declarator: 'variable',
};

const typescript = {
  ...javascript,
  abstract_class_declaration: 'class',
  interface_declaration: 'interface',
  type_alias_declaration: 'type',
  enum_declaration: 'enum',
  internal_module: 'namespace',
  function_signature: 'function',
  method_signature: 'method',
  public_field_definition: 'property',
};

const c = {
  function_definition: 'function',
  struct_specifier: 'struct',
  union_specifier: 'union',
  enum_specifier: 'enum',
  type_definition: 'type',
  preproc_def: 'macro',
  preproc_function_def: 'macro',
};

export const languages: SyntaxLanguage[] = [
  { grammar: 'TypeScript', names: ['typescript', 'ts'], extensions: ['ts', 'mts', 'cts'], symbols: typescript },
  { grammar: 'Tsx', names: ['tsx', 'typescript', 'ts'], extensions: ['tsx'], symbols: typescript },
  {
    grammar: 'JavaScript',
    names: ['javascript', 'js', 'jsx'],
    extensions: ['js', 'jsx', 'mjs', 'cjs'],
    symbols: javascript,
  },
  {
    grammar: 'python',
    names: ['python', 'py'],
    extensions: ['py', 'pyi'],
    symbols: { function_definition: 'function', class_definition: 'class', assignment: 'variable' },
  },
  {
    grammar: 'go',
    names: ['go', 'golang'],
    extensions: ['go'],
    aroundStatement: ['func f() {\n', '\n}'],
    symbols: {
      function_declaration: 'function',
      method_declaration: 'method',
      type_spec: 'type',
      type_alias: 'type',
      const_spec: 'constant',
      var_spec: 'variable',
    },
  },
  {
    grammar: 'rust',
    names: ['rust', 'rs'],
    extensions: ['rs'],
    aroundStatement: ['fn f() {\n', '\n}'],
    symbols: {
      function_item: 'function',
      function_signature_item: 'function',
      struct_item: 'struct',
      enum_item: 'enum',
      trait_item: 'trait',
      type_item: 'type',
      mod_item: 'module',
      const_item: 'constant',
      static_item: 'variable',
      macro_definition: 'macro',
    },
  },
  {
    grammar: 'java',
    names: ['java'],
    extensions: ['java'],
    aroundStatement: ['class C { void f() {\n', ';\n} }'],
    symbols: {
      class_declaration: 'class',
      record_declaration: 'class',
      interface_declaration: 'interface',
      enum_declaration: 'enum',
      method_declaration: 'method',
      constructor_declaration: 'constructor',
      variable_declarator: 'variable',
    },
  },
  { grammar: 'c', names: ['c'], extensions: ['c', 'h'], aroundStatement: ['void f() {\n', ';\n}'], symbols: c },
  {
    grammar: 'cpp',
    names: ['cpp', 'c++', 'cxx'],
    extensions: ['cc', 'cpp', 'cxx', 'hh', 'hpp', 'hxx', 'h'],
    aroundStatement: ['void f() {\n', ';\n}'],
    symbols: { ...c, class_specifier: 'class', namespace_definition: 'namespace', alias_declaration: 'type' },
  },
  { grammar: 'Html', names: ['html'], extensions: ['html', 'htm'], symbols: {} },
  { grammar: 'Css', names: ['css'], extensions: ['css'], symbols: {} },
];

export const languageNames = languages.map(({ names }) => names[0]).join(', ');

export function languagesNamed(name: string): SyntaxLanguage[] {
  const named = languages.filter(({ names }) => names.includes(name.trim().toLowerCase()));
  if (named.length === 0) throw new Error(`There is no grammar for ${name}. Use grep, or one of: ${languageNames}.`);
  return named;
}

/** A `.h` file counts as C++ when both are possible, because that grammar reads nearly all of C too. */
export function syntaxLanguageOf(path: string, among = languages): SyntaxLanguage | undefined {
  const extension = posix.extname(path).slice(1).toLowerCase();
  return among.findLast(({ extensions }) => extensions.includes(extension));
}
