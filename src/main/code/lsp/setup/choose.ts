import type { Checkout } from '../../../checkout/checkout.ts';
import type { PythonEnvironment } from '../../../checkout/shell/python.ts';
import { shellOf } from '../../../checkout/shell/shell.ts';
import type { Language, ServerSpec } from './language.ts';
import { copiesOf, isRightVersion, librariesOf, type Program } from './programs.ts';
import { findUp } from './roots.ts';

const sources = ['project', 'user', 'tenon'];

export interface Choice {
  /** The one that was found, or else the one to install. */
  server: ServerSpec;
  program?: Program;
  libraries?: Record<string, string>;
  python?: PythonEnvironment;
  /** The project has a copy of its own, which it is not trusted to start. */
  passedOver: boolean;
}

/** Picks the project's own server if it is trusted, or else the user's, or else the one that Tenon installed. */
export async function choose(checkout: Checkout, language: Language, root: string): Promise<Choice> {
  const marks = language.servers.flatMap(({ chosenBy }) => chosenBy ?? []);
  const [[mark], python] = await Promise.all([
    findUp(checkout, root, marks),
    language.python ? shellOf(checkout).python() : undefined,
  ]);
  const marked = mark && language.servers.find(({ chosenBy }) => chosenBy === mark.name);
  const servers = marked ? [marked] : language.servers;
  const copies = (await Promise.all(servers.map((server) => copiesOf(checkout, server, root, python)))).flat();
  const allowed = copies.filter(({ source }) => source !== 'project' || checkout.config.trusted);
  const common = { python, passedOver: allowed.length < copies.length };
  for (const program of allowed.sort((a, b) => sources.indexOf(a.source) - sources.indexOf(b.source))) {
    const { server } = program;
    const libraries = await librariesOf(checkout, program, root);
    if (libraries && (await isRightVersion(checkout, program))) return { ...common, server, program, libraries };
  }
  return { ...common, server: marked ?? language.servers[0] };
}
