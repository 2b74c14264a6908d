import { z } from 'zod';
import { aliases } from '../aliases.ts';
import { defineTool } from '../tool.ts';

export const toolsLoad = defineTool({
  name: 'tools_load',
  description: 'Add a group of tools to those that you have.',
  schema: z.object({ group: z.string() }),
  everyday: true,
  prepare: ({ group }, { tools }) => ({
    proposal: { kind: 'read', activity: 'other', summary: `Loaded the ${group} tools` },
    async apply() {
      const names = await tools.load(group);
      return {
        text:
          names.length > 0
            ? `Loaded: ${names.join(', ')}`
            : `The ${group} group has no tool that this session may use.`,
      };
    },
  }),
});

export const toolsList = defineTool({
  name: 'tools_list',
  description: 'List the tools that this session may use, by group.',
  schema: z.object({}),
  parallel: true,
  prepare: (_, { tools }) => ({
    proposal: { kind: 'read', activity: 'other', summary: 'Listed the tools' },
    async apply() {
      const all = await tools.list();
      const lines = [...new Set(all.map(({ group }) => group))].map((name) => {
        const members = all.filter(({ group }) => group === name);
        return `${name}: ${members.map(({ tool, loaded }) => tool.name + (loaded ? '' : '*')).join(', ')}`;
      });
      const more = all.some(({ loaded }) => !loaded)
        ? ['* Not loaded yet. More can be loaded, a group at a time, with tools_load.']
        : [];
      return { text: [...lines, ...more].join('\n') };
    },
  }),
});

export const toolsDescribe = defineTool({
  name: 'tools_describe',
  description: "Show a tool's or a group's description and parameters. With no name, every tool's description.",
  schema: z.object({ name: z.string().trim().optional() }),
  parallel: true,
  prepare: ({ name }, { tools }) => ({
    proposal: { kind: 'read', activity: 'other', summary: `Looked up ${name ?? 'the tools'}` },
    async apply() {
      const wanted = name && (aliases.get(name) ?? name);
      const found = (await tools.list()).filter(
        ({ tool, group }) => !wanted || tool.name === wanted || group === wanted,
      );
      if (found.length === 0)
        throw new Error(`This session has no tool or group "${name}". tools_list shows what it has.`);
      const lines = found.map(
        ({ spec, group }) =>
          `${spec.name} (${group}): ${spec.description}${wanted ? `\n${JSON.stringify(spec.parameters)}` : ''}`,
      );
      const more = found.some(({ loaded }) => !loaded)
        ? ['More can be loaded, a group at a time, with tools_load.']
        : [];
      return { text: [...lines, ...more].join('\n') };
    },
  }),
});
