import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, UsageError } from '../../../shared/errors.ts';
import { decode } from '../../checkout/files/encoding.ts';
import { packagePath } from '../../config/paths.ts';
import { readCsvTable, type TableRow } from './table.ts';
import { countedName } from './tool-names.ts';

export interface EvalCase {
  id: string;
  name: string;
  /** A turn each, in one session. */
  prompts: string[];
  expected: string[];
  forbidden: string[];
  fixture?: string;
}

const mostBytes = 5 * 2 ** 20;
const promptList = z.array(z.string().trim().min(1)).min(1);

function toolsIn(cell: string): string[] {
  const names = cell.match(/\w[\w./-]*/g) ?? [];
  return [...new Set(names.filter((name) => !/^(?:none|null|n\/?a)$/i.test(name)).map(countedName))];
}

function promptsIn(cell: string): string[] {
  if (!cell) throw new Error('it has no prompt');
  if (!/^\[\s*["“\]]/.test(cell)) return [cell];
  // A spreadsheet turns the quotes that are typed into it into curly ones.
  const json = cell.includes('"') ? cell : cell.replace(/[“”]/g, '"');
  try {
    return promptList.parse(JSON.parse(json));
  } catch {
    throw new Error('its prompts begin as a list, but are not a JSON list of texts such as ["first", "second"]');
  }
}

function fixtureOf(cell: string, folder: string): string {
  const places = ['.', 'fixtures'].map((base) => resolve(folder, base, cell.replaceAll('\\', '/')));
  const found = places.find((place) => statSync(place, { throwIfNoEntry: false })?.isDirectory());
  if (!found) throw new Error(`there is no fixture folder ${[...new Set(places)].join(' or ')}`);
  return realpathSync(found);
}

function caseOf(row: TableRow, folder: string): EvalCase {
  if (!row.id) throw new Error('it has no id');
  const [expected, forbidden] = [toolsIn(row.expected_tools), toolsIn(row.forbidden_tools)];
  const both = expected.find((tool) => forbidden.includes(tool));
  if (both) throw new Error(`${both} is both expected and forbidden`);
  const fixture = row.workspace_fixture ? fixtureOf(row.workspace_fixture, folder) : undefined;
  return { id: row.id, name: row.name, prompts: promptsIn(row.prompts), expected, forbidden, fixture };
}

/** `name` is a file, or else a suite that ships with Tenon. Any mistake is reported before a row has run. */
export function readSuite(name: string, warn: (text: string) => void): EvalCase[] {
  const shipped = packagePath('resources', 'suites', `${name.replace(/\.csv$/, '')}.csv`);
  const file = [name, shipped].find((path) => existsSync(path) && !statSync(path).isDirectory());
  if (!file) throw new UsageError(`There is no file ${name}. The suite that ships with Tenon is "tools".`);
  if (statSync(file).size > mostBytes) throw new UsageError(`${name} is larger than the 5 MiB that a suite may be.`);

  const rows = readCsvTable(decode(readFileSync(file)), name, warn);
  if (rows.length === 0) throw new UsageError(`${name} has no rows under its header.`);
  const lines = new Map<string, number>();
  return rows.map((row) => {
    try {
      const earlier = lines.get(row.id.toLowerCase());
      if (earlier) throw new Error(`the id ${row.id} is used on line ${earlier} too`);
      lines.set(row.id.toLowerCase(), row.line);
      return caseOf(row, dirname(file));
    } catch (error) {
      throw new UsageError(`${name}, line ${row.line}: ${messageOf(error)}.`);
    }
  });
}
