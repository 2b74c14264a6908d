import { parse } from 'csv-parse/sync';
import { diffChars } from 'diff';
import { messageOf, UsageError } from '../../../shared/errors.ts';

const columns = ['id', 'name', 'prompts', 'expected_tools', 'forbidden_tools', 'workspace_fixture'] as const;
type Column = (typeof columns)[number];

export type TableRow = Record<Column, string> & { line: number };

interface Cells {
  cells: string[];
  /** Where the record begins. */
  line: number;
}

const delimiters = [',', ';', '\t', '|'];
const mostTitleRows = 50;

/** "Expected Tools", "expected-tools" and "expectedTool" are one column. */
const normalized = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^a-z]/g, '')
    .replace(/s$/, '');
const columnOf = (heading: string) => columns.find((column) => normalized(column) === normalized(heading));

/** The absent column that a heading was surely meant for. Without it, every row would pass unchecked. */
function meantColumn(heading: string, named: (Column | undefined)[]): Column | undefined {
  const typed = normalized(heading);
  const isNear = (column: Column) => {
    const right = normalized(column);
    const slips = diffChars(right, typed.slice(0, 40)).filter(({ added, removed }) => added || removed);
    return slips.map(({ value }) => value).join('').length <= 4 || (typed.length > 5 && right.includes(typed));
  };
  const absent = columns.filter((column) => column.includes('_') && !named.includes(column));
  return absent.find(isNear) ?? absent.find((column) => column.endsWith('tools') && typed.endsWith('tool'));
}

function isHeader({ cells }: Cells): boolean {
  const named = cells.map(columnOf);
  return named.includes('id') && named.includes('prompts');
}

function recordsOf(text: string, delimiter: string): { records: Cells[]; problem?: string } {
  const records: Cells[] = [];
  let line = 1;
  try {
    parse(text, {
      delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
      on_record(cells, { lines }) {
        if (cells.some((cell) => cell.trim())) records.push({ cells: cells.map((cell) => cell.trim()), line });
        line = lines + 1;
        return null;
      },
    });
    return { records };
  } catch (error) {
    return { records, problem: `line ${line}: its quotes do not pair up. ${messageOf(error)}` };
  }
}

/** The rows under the header, as a spreadsheet may have saved them. The delimiter is detected from the header. */
export function readCsvTable(text: string, file: string, warn: (text: string) => void): TableRow[] {
  const readings = delimiters.map((delimiter) => recordsOf(text.replace(/\r\n?/g, '\n'), delimiter));
  const reading = readings.find(({ records }) => records.slice(0, mostTitleRows).some(isHeader));
  const header = reading?.records.find(isHeader);
  if (!reading || !header) throw new UsageError(`${file} has no header row with the columns id and prompts.`);
  if (reading.problem) throw new UsageError(`${file}, ${reading.problem}`);

  const named = header.cells.map(columnOf);
  for (const [index, heading] of header.cells.entries()) {
    const column = named[index];
    if (column && named.indexOf(column) < index) throw new UsageError(`${file} has two ${column} columns.`);
    if (!heading || column) continue;
    const meant = meantColumn(heading, named);
    if (meant) throw new UsageError(`${file}: "${heading}" is not a column. Did you mean ${meant}?`);
    warn(`${file}: the column "${heading}" is ignored. The columns are ${columns.join(', ')}.`);
  }

  const below = reading.records.filter((record) => record.line > header.line && !isHeader(record));
  return below.map(({ cells, line }) => {
    const stray = cells.slice(header.cells.findLastIndex(Boolean) + 1).find(Boolean);
    if (stray) {
      throw new UsageError(
        `${file}, line ${line}: "${stray}" is under no column. Quote a cell that holds the delimiter.`,
      );
    }
    const values = columns.map((column) => [column, cells[named.indexOf(column)] ?? '']);
    return { ...(Object.fromEntries(values) as Record<Column, string>), line };
  });
}
