// Copy this folder to ~/.agents/plugins/example and type /reload.
// @ts-check
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** @type {import('tenon').PluginTool<{ name: string }>} */
const dependencyVersion = {
  name: 'dependency_version',
  description: 'The version range of a dependency in package.json.',
  parameters: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
  async run({ name }, { root, signal }) {
    const manifest = JSON.parse(await readFile(join(root, 'package.json'), { encoding: 'utf8', signal }));
    const ranges = new Map(Object.entries({ ...manifest.devDependencies, ...manifest.dependencies }));
    if (!ranges.has(name)) throw new Error(`${name} is not a dependency.`);
    return ranges.get(name);
  },
};

/** @type {import('tenon').Plugin} */
export default {
  tools: [dependencyVersion],

  aliases: { cat: 'read_file' },

  commands: [
    {
      name: 'upgrade',
      description: 'Upgrade a dependency and fix what breaks',
      hint: 'PACKAGE',
      run: (name) =>
        name
          ? { prompt: `Upgrade ${name} to its latest version, run the tests and fix what breaks.` }
          : { markdown: 'Name the package, as in `/upgrade react`.' },
    },
  ],

  beforeCall({ tool, args }) {
    if (['edit_file', 'write_file'].includes(tool) && String(args.path).endsWith('package-lock.json')) {
      return { refuse: 'The lock file is generated. Run npm install instead.' };
    }
  },

  afterCall({ tool }, { text }) {
    if (tool === 'run_command' && text.includes('ERESOLVE')) return `${text}\n\nDo not use --force in this project.`;
  },
};
