import { z } from 'zod';
import { messageOf } from '../../../shared/errors.ts';
import { declaredTool } from '../declaration.ts';
import { defineTool, type Prepared, type Tool, type ToolContext } from '../tool.ts';
import { type Registration, runSnippet } from './snippet.ts';

const defaultSeconds = 60;

const evalTool = defineTool({
  name: 'eval',
  description: [
    'Run JavaScript in a fresh sandboxed Node process and return the value of its last expression. Top-level await works.',
    '`await tools.NAME(args)` calls another tool and gives its text.',
    '`await registerTool({name, description, parameters, run})` adds a tool for this session;',
    '`parameters` is a JSON Schema, and `run(args)` may use no variable from outside itself.',
  ].join(' '),
  schema: z.object({
    code: z.string().min(1).max(100_000),
    timeout_seconds: z.number().positive().max(600).optional(),
  }),
  prepare: ({ code, timeout_seconds = defaultSeconds }, context) => prepareSnippet(code, timeout_seconds, context),
});

async function prepareSnippet(code: string, seconds: number, context: ToolContext): Promise<Prepared> {
  const body = await returningLastValue(code);
  // A call of a registered tool is a new snippet, which needs approval like any other.
  const register = async ({ tool, expression }: Registration) =>
    context.tools.register({
      ...declaredTool(tool),
      prepare: (args, later) => prepareSnippet(`${expression}(${JSON.stringify(args)})`, defaultSeconds, later),
    });
  return { proposal: { kind: 'eval', code }, apply: () => runSnippet(body, seconds, context, register) };
}

/** The snippet as the body of a function. One that does not parse is refused before anyone is asked about it. */
async function returningLastValue(code: string): Promise<string> {
  const { parse } = await import('acorn');
  const inFunction = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
  try {
    const statements = parse(code, { ecmaVersion: 'latest', ...inFunction }).body;
    const last = statements.findLast(({ type }) => type !== 'EmptyStatement');
    return last?.type === 'ExpressionStatement'
      ? `${code.slice(0, last.start)};return ${code.slice(last.start)}`
      : code;
  } catch (error) {
    if (!messageOf(error).includes('sourceType')) throw new Error(`SyntaxError: ${messageOf(error)}`);
    throw new Error('A snippet is not a module. Load one with require, or with a dynamic import.');
  }
}

export const tools: Tool[] = [evalTool];
