import type { Tally } from '../output/tally.ts';

const compilerStyle = /^([^\s:]+\.\w+):(\d+):(?:(\d+):)? (?:(error|warning): )?(.+)/;
const typeChecker = /^\s*([^:(]+\.\w+)[(:](\d+)[,:](\d+)(?:\):| -) (error|warning)(?: (TS\d+))?: (.+)/;
const eslintRow = /^ +(\d+):(\d+) +(error|warning) +(\S.*)/;
const arrow = /^\s*--> (.+):(\d+):(\d+)$/;
const aboveArrow = /^(?:(error|warning)(?:\[(\w+)\])?:|([A-Z]+\d+|[a-z-]+(?=:)):?(?: \[\*\])?) (.+)/;

const severityOf = (level: string | undefined) => (level === 'warning' ? level : 'error');

/**
 * Reads what linters print for people, when Tenon did not write the command line: `file:line: message`, the forms of
 * tsc and pyright, ESLint's rows under a file's name, and the arrow of rustc and ruff under a message.
 */
export function readPrinted(tally: Tally): (text: string) => void {
  let heading = '';
  return (text) => {
    const [typed, compiler, row, pointer] = [typeChecker, compilerStyle, eslintRow, arrow].map((each) =>
      each.exec(text),
    );
    if (typed) {
      const [, file, line, column, level, rule = 'types', message = ''] = typed;
      tally.add(tally.place(file, line, column), rule, message, severityOf(level));
    } else if (compiler) {
      const [, file, line, column, level, message = ''] = compiler;
      if (!message.startsWith('note: ')) tally.add(tally.place(file, line, column), 'lint', message, severityOf(level));
    } else if (row) {
      const [, line, column, level, rest = ''] = row;
      const [message = '', rule = 'syntax'] = rest.split(/ {2,}/);
      tally.add(tally.place(heading, line, column), rule, message, severityOf(level));
    } else if (pointer) {
      const [, level, code, rule = code ?? 'lint', message] = aboveArrow.exec(heading) ?? [];
      const isRemark = rule === 'note' || rule === 'help';
      const place = tally.place(pointer[1], pointer[2], pointer[3]);
      if (message && !isRemark) tally.add(place, rule, message, severityOf(level));
    } else heading = text;
  };
}
