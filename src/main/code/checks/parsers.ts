import { posix } from 'node:path';
import type { Filter } from './filter.ts';

interface Parser extends Filter {
  /** Has the groups `line` and `message`, and may have `column`. */
  error: RegExp;
}

const python = `import sys
try: compile(sys.stdin.buffer.read().decode(), "-", "exec", dont_inherit=True)
except SyntaxError as e: sys.exit("-:%d:%d: %s" % (e.lineno or 1, e.offset or 0, e.msg))`;

/** A template is compiled as the body of a method, where `yield` is legal, and with Rails's blocks in `<%= %>`. */
const erb = `source = ERB.new(STDIN.read.force_encoding("UTF-8").gsub(/<%==?/, "<%"), trim_mode: "-").src.sub(/\\A#coding.*\\n/, "")
begin; RubyVM::InstructionSequence.compile("def template; #{source}\\nend", "-"); rescue SyntaxError => e; abort e.message; end`;

const rubyError = /^(?:\S+: )?-:(?<line>\d+): (?!warning)(?:syntax errors? found[^^]*\^~* )?(?<message>.*)/m;

/** Each only parses what it is given on standard input, and loads nothing from the project. */
const parsers: Record<string, Parser> = {
  '.py': {
    program: 'python3',
    args: ['-I', '-S', '-c', python],
    error: /^-:(?<line>\d+):(?<column>\d+): (?<message>.*)/m,
  },
  '.rb': { program: 'ruby', args: ['--disable-gems', '-Ku', '-c'], error: rubyError },
  '.erb': { program: 'ruby', args: ['--disable-gems', '-rerb', '-e', erb], error: rubyError },
  '.go': { program: 'gofmt', args: ['-l'], error: /^<standard input>:(?<line>\d+):(?<column>\d+): (?<message>.*)/m },
  '.rs': {
    program: 'rustfmt',
    args: ['--edition=2021', '--color=never'],
    error: /^error[^:]*: (?<message>.*)\n\s*--> <stdin>:(?<line>\d+):(?<column>\d+)/m,
  },
};

export const scriptFile = /\.[cm]?[jt]sx?$/;

export function parserFor(path: string): Parser | undefined {
  return parsers[
    posix
      .extname(path)
      .replace(/^\.pyi$/, '.py')
      .replace(/^\.(rake|gemspec)$/, '.rb')
  ];
}

/** The first that matches a path is its format. */
const dataFormats = {
  jsonc:
    /\.(jsonc|code-workspace|code-snippets)$|(^|\/)\.(babelrc|swcrc|jshintrc)$|(^|\/)\.(vscode|devcontainer|zed|tenon)\/.*\.json$|(^|[/.])([tj]sconfig|appsettings)[\w.-]*\.json$|(^|\/)\.?(devcontainer|eslintrc|babelrc|oxlintrc|markdownlint|deno|turbo|nx|angular|rush|typedoc|tslint|api-extractor|pyrightconfig|cspell|renovate|wrangler|launchSettings|language-configuration)\.json$/i,
  json: /\.(json|geojson|webmanifest|har|avsc|arb|sarif)$/i,
  jsonLines: /\.(jsonl|ndjson)$/i,
  notebook: /\.ipynb$/i,
  yaml: /\.(ya?ml|cff)$/i,
  toml: /\.toml$|(^|\/)(Pipfile|(Cargo|poetry|uv)\.lock)$/i,
  xml: /\.(xml|xsd|xslt?|svg|xhtml|xaml|wsdl|rss|atom|xlf|xliff|resx|nuspec|storyboard|xib|(cs|fs|vb|vcx)proj)$/i,
};

export type DataFormat = keyof typeof dataFormats;

export function dataFormatOf(path: string): DataFormat | undefined {
  return (Object.keys(dataFormats) as DataFormat[]).find((format) => dataFormats[format].test(path));
}

export function hasSyntaxCheck(path: string): boolean {
  return scriptFile.test(path) || parserFor(path) !== undefined || dataFormatOf(path) !== undefined;
}
