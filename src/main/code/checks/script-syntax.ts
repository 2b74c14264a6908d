import { parse } from '@babel/parser';

/** The first syntax error of JavaScript or TypeScript. Node's own `--check` knows neither types nor JSX. */
export function firstScriptProblem(path: string, text: string) {
  const typed = /\.[cm]?tsx?$/.test(path);
  try {
    parse(text, {
      sourceType: 'unambiguous',
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      allowUndeclaredExports: true,
      attachComment: false,
      plugins: [
        'decorators-legacy',
        'decoratorAutoAccessors',
        ...(typed ? [['typescript', { dts: /\.d\.[cm]?ts$/.test(path) }] satisfies ['typescript', object]] : []),
        ...(!typed && text.includes('@flow') ? (['flow'] as const) : []),
        ...(!typed || path.endsWith('x') ? (['jsx'] as const) : []),
      ],
    });
    return undefined;
  } catch (error) {
    const [, message, line, column] =
      (error instanceof SyntaxError && /^(.*) \((\d+):(\d+)\)/s.exec(error.message)) || [];
    if (!message) throw error;
    return { line: Number(line), column: Number(column) + 1, message };
  }
}
