import { realpath } from 'node:fs/promises';
import localPaths, { type PlatformPath } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import type { InstructionStatus } from '../../../shared/extensions.ts';
import type { ReadProposal } from '../../../shared/proposal.ts';
import { findReadable } from '../../checkout/files/readable.ts';
import { isSecretFile } from '../../checkout/files/secret-files.ts';
import { findRepository } from '../../checkout/git/repository.ts';
import { expandTilde } from '../../config/paths.ts';
import { assistantFolders } from '../../extensions/agents-folder.ts';
import type { HostFiles } from '../../host/files.ts';
import { read } from '../../host/local/read.ts';
import { scan } from '../../host/local/scan.ts';
import { isWithin, pathsOf } from '../../host/paths.ts';
import { verdictFor } from '../../pipeline/authorize.ts';
import type { Run } from '../../pipeline/run.ts';
import {
  type Condition,
  findInstructionFiles,
  type InstructionFile,
  importsIn,
  projectSources,
  readLength,
  textIn,
  withoutComments,
} from './instruction-files.ts';

/** A file that was found, and what became of it. */
export interface Instruction extends Omit<InstructionStatus, 'when'> {
  /** Relative to the project, which is `.`. A folder above it starts with `..`. */
  folder: string;
  condition: Condition;
  text: string;
  personal: boolean;
}

/** The user's own files, which are on this computer, or the project's. */
interface Owner {
  personal: boolean;
  host: Pick<HostFiles, 'read' | 'scan'>;
  paths: PlatformPath;
  home: string;
}

const mostHops = 5;
const mostImports = 100;
/** For the files that go with every request. */
const mostCharacters = 120_000;

const slashed = (path: string) => path.replaceAll('\\', '/');
const scopeOf = ({ folder }: Pick<Instruction, 'folder'>) => (folder.startsWith('..') ? '.' : folder);

export const goesWithEveryRequest = (one: Pick<Instruction, 'folder' | 'condition'>) =>
  one.condition.kind === 'always' && scopeOf(one) === '.';

/** The instruction files of the user and the project, with their imports. No text is in it twice for the same files. */
export class InstructionSet {
  readonly all: Instruction[] = [];
  private readonly byText = new Map<string, Instruction[]>();
  private readonly followed = new Set<string>();
  private readonly project: Owner;
  private characters = 0;
  private top: string;

  private constructor(private readonly reader: Pick<Run, 'checkout' | 'permissions' | 'settings'>) {
    const { host, root } = reader.checkout;
    this.project = { personal: false, host, paths: pathsOf(host.machine.platform), home: host.machine.home };
    this.top = root;
  }

  /** The user's own, then those from the top of the repository down to the project. */
  static async open(reader: InstructionSet['reader']): Promise<InstructionSet> {
    const set = new InstructionSet(reader);
    const { host, root, config } = reader.checkout;
    const { home, claude, codex } = assistantFolders(config.env);
    const user: Owner = { personal: true, host: { read, scan }, paths: localPaths, home };
    const [repository, own] = await Promise.all([
      findRepository(host, root),
      findInstructionFiles(user.host, user.paths, [
        {
          folder: codex,
          sources: [
            ['AGENTS.override.md', 'plain'],
            ['AGENTS.md', 'plain'],
          ],
        },
        {
          folder: localPaths.join(home, '.copilot'),
          sources: [
            ['copilot-instructions.md', 'plain'],
            ['instructions/', 'copilot'],
          ],
        },
        {
          folder: claude,
          sources: [
            ['CLAUDE.md', 'claude'],
            ['rules/', 'claude'],
          ],
        },
      ]),
    ]);
    for (const file of own) await set.add(file, user);
    set.top = repository?.top ?? root;
    const depth = root.slice(set.top.length).split(/[\\/]/).filter(Boolean).length;
    await set.enter(Array.from({ length: depth + 1 }, (_, index) => '../'.repeat(depth - index)));
    return set;
  }

  /** Adds what these folders of the project hold. */
  async enter(folders: string[]): Promise<void> {
    const { host, paths } = this.project;
    const wanted = folders.map((folder) => ({
      folder: paths.resolve(this.reader.checkout.root, folder),
      sources: projectSources,
    }));
    for (const file of await findInstructionFiles(host, paths, wanted)) await this.add(file, this.project);
  }

  private async add(file: InstructionFile, owner: Owner, importers: string[] = []): Promise<void> {
    const { personal, paths, home } = owner;
    const { root } = this.reader.checkout;
    const inHome = isWithin(slashed(file.path), slashed(home));
    const one: Instruction = {
      file: slashed(
        personal ? (inHome ? `~/${paths.relative(home, file.path)}` : file.path) : paths.relative(root, file.path),
      ),
      folder: (!personal && slashed(paths.relative(root, file.folder))) || '.',
      text: file.format === 'claude' && /\.md$/i.test(file.path) ? withoutComments(file.text) : file.text,
      ...{ condition: file.condition, personal, importedBy: importers.at(-1) },
    };
    const key = file.text.replace(/\s+/g, ' ');
    const covers = (earlier: Instruction) =>
      isWithin(scopeOf(one), scopeOf(earlier)) &&
      (earlier.condition.kind === 'always' || JSON.stringify(earlier.condition) === JSON.stringify(one.condition));
    one.sameAs = this.byText.get(key)?.find(covers)?.file;
    one.problem = one.sameAs ? undefined : (file.problem ?? (await this.whyNotRead(file, one)) ?? this.whyNoRoom(one));
    if (one.sameAs !== one.file) this.all.push(one);
    if (one.problem) return;
    if (!one.sameAs) this.byText.set(key, [...(this.byText.get(key) ?? []), one]);
    // A link to AGENTS.md has the same text, and yet imports of its own.
    const hasImports = file.format === 'claude' || file.format === 'cursor';
    const isGiven = one.condition.kind === 'always' || one.condition.kind === 'globs';
    if (hasImports && isGiven && importers.length < mostHops) await this.follow(file, one, owner, importers);
  }

  private async follow(file: InstructionFile, one: Instruction, owner: Owner, importers: string[]): Promise<void> {
    const { paths, home, host } = owner;
    const start = file.format === 'cursor' ? file.folder : paths.dirname(file.path);
    const visit = (path: string) => JSON.stringify([path, scopeOf(one), one.condition]);
    const named = /\.(mdc?|markdown|txt)$|\/[^./]+$/i.test(slashed(file.path)) ? importsIn(one.text) : [];
    const wanted = named
      .map((path) =>
        paths.resolve(
          start,
          expandTilde(path, () => home),
        ),
      )
      .filter((path) => !this.followed.has(visit(path)))
      .slice(0, mostImports);
    if (wanted.length === 0) return;
    for (const path of wanted) this.followed.add(visit(path));
    const reads = await host.read(wanted.map((path) => ({ path, length: readLength })));
    for (const [index, found] of reads.entries()) {
      const imported = { ...file, path: wanted[index] ?? '', realPath: found.realPath, text: textIn(found) };
      if (imported.text) await this.add(imported, owner, [...importers, one.file]);
    }
  }

  private whyNoRoom(one: Instruction): string | undefined {
    if (!goesWithEveryRequest(one)) return undefined;
    if (this.characters + one.text.length > mostCharacters)
      return `The instructions may hold ${mostCharacters / 1000},000 characters in all.`;
    this.characters += one.text.length;
  }

  /** An import, and a link in the project, is judged as a read. No card waits for it, since each turn would ask again. */
  private async whyNotRead(file: InstructionFile, { personal, importedBy }: Instruction): Promise<string | undefined> {
    const { checkout } = this.reader;
    const real = slashed(file.realPath);
    if (!importedBy && (personal || file.realPath === file.path)) return undefined;
    const isAbove = isWithin(real, slashed(this.top)) && !isWithin(real, slashed(checkout.root));
    if (!importedBy && isAbove && !isSecretFile(real)) return undefined;
    if (personal && (isSecretFile(real) || !/\.(md|markdown|txt)$/i.test(real)))
      return 'Your own instructions can import only Markdown and .txt files.';
    try {
      const what = personal ? await this.personalRead(real) : await this.projectRead(file.realPath);
      const proposal: ReadProposal = { kind: 'read', activity: 'read', summary: `Read ${real}`, ...what };
      const verdict = await verdictFor(proposal, { tool: 'read_file', group: 'files' }, this.reader);
      if (verdict.policy === 'deny') return verdict.reason;
      // The user wrote this import themselves, which is their approval.
      return verdict.policy === 'ask' && !personal ? `${verdict.reason} To load it, ${verdict.remedy}.` : undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  private async personalRead(path: string): Promise<Pick<ReadProposal, 'paths' | 'outside'>> {
    const home = slashed(await realpath(assistantFolders(this.reader.checkout.config.env).home));
    return { paths: [path], outside: { path, aliases: isWithin(path, home) ? [`~${path.slice(home.length)}`] : [] } };
  }

  private async projectRead(path: string): Promise<Pick<ReadProposal, 'paths' | 'outside'>> {
    const { file, nameOf, outside } = await findReadable(this.reader.checkout, path);
    return { paths: [nameOf(file.path)], outside };
  }
}
