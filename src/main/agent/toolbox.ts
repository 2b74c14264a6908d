import type { ToolGroupName } from '../../shared/modes.ts';
import type { Bot } from '../../shared/protocol/bots.ts';
import type { Audience } from '../../shared/session.ts';
import { unlessAborted } from '../concurrency/timing.ts';
import type { ToolSpec } from '../models/model.ts';
import type { Run } from '../pipeline/run.ts';
import { botPolicy } from '../policy/bots.ts';
import { strictest } from '../policy/decide.ts';
import { usualDecision } from '../policy/verdict.ts';
import { aliases } from '../tools/aliases.ts';
import { builtInGroups, refuseBuiltInNames } from '../tools/catalog.ts';
import { specOf } from '../tools/spec.ts';
import type { Tool, ToolAccess, ToolGroup, ToolQuery } from '../tools/tool.ts';
import { threadEvents } from './context/conversation.ts';

export interface GroupedTool {
  tool: Tool;
  group: ToolGroupName;
}

/** How long a listing waits for MCP servers that are still connecting. */
const shortWait: ToolQuery = { waitMs: 3000 };

async function toolsIn(groups: ToolGroup[], query: ToolQuery): Promise<GroupedTool[]> {
  const lists = await Promise.all(
    groups.map(async (group) => (await group.tools(query)).map((tool) => ({ tool, group: group.name }))),
  );
  return lists.flat();
}

/** The tools of one agent: which exist, which it may use, and which the model has been told of. */
export class Toolbox implements ToolAccess {
  private readonly loaded: Set<string>;

  constructor(
    private readonly run: Run,
    private readonly added: Map<string, Tool>,
    private readonly audience: Audience,
    private readonly bot?: Bot,
  ) {
    const own = threadEvents(run.events, run.speaker.thread);
    this.loaded = new Set(own.flatMap((event) => (event.type === 'tools_loaded' ? event.group : [])));
  }

  /** What the next request tells the model of. A bot has few tools, so it gets them all at once. */
  async advertised(): Promise<ToolSpec[]> {
    const groups = this.enabledGroups().filter((group) => group.everyday || this.isLoaded(group.name));
    // A slow server holds up no request, except that of a bot, which cannot load its tools later.
    const usable = await this.usable(groups, this.bot ? {} : { waitMs: 0 });
    return usable.flatMap((found) => (this.isAdvertised(found) ? specOf(found.tool) : []));
  }

  loadableGroups(): ToolGroup[] {
    const canLoad = !this.bot && !this.run.settings.disable.includes('agent');
    return canLoad ? this.enabledGroups().filter((group) => group.summary) : [];
  }

  hasSkills(): boolean {
    const { disable, mode } = this.run.settings;
    return !disable.includes('skills') && botPolicy(this.bot, { tool: 'skill', group: 'skills' }, mode) !== 'deny';
  }

  async list() {
    const usable = await this.usable(this.enabledGroups(), shortWait);
    return usable.map((found) => ({ ...found, spec: specOf(found.tool), loaded: this.isAdvertised(found) }));
  }

  async load(name: string): Promise<string[]> {
    const wanted = name.trim().toLowerCase();
    const groups = this.enabledGroups().filter((group) => group.name === wanted);
    if (groups.length === 0) {
      const names = new Set(this.loadableGroups().map((group) => group.name));
      throw new Error(`There is no group "${name}" in this session. These can be loaded: ${[...names].join(', ')}.`);
    }
    if (!this.loaded.has(wanted)) this.run.record({ type: 'tools_loaded', group: wanted });
    this.loaded.add(wanted);
    return (await this.usable(groups, {})).map(({ tool }) => tool.name);
  }

  async register(tool: Tool): Promise<void> {
    await refuseBuiltInNames([tool.name]);
    this.added.set(tool.name, tool);
  }

  /** A built-in name or alias always means the built-in tool. Its group need not be loaded. */
  async find(called: string): Promise<GroupedTool> {
    const { extensions } = this.run;
    const found =
      (await this.lookUp(aliases.get(called) ?? called)) ?? (await this.lookUp(extensions.aliases().get(called)));
    if (!found) {
      const known = (await this.advertised()).map(({ name }) => name).join(', ');
      throw new Error(`There is no tool "${called}". Use one of: ${known}.`);
    }
    if (this.run.settings.disable.includes(found.group) && this.added.get(found.tool.name) !== found.tool) {
      throw new Error(`${found.tool.name} is disabled, with the rest of the ${found.group} group. Do without it.`);
    }
    return found;
  }

  /** Every tool of the enabled groups, the denied ones too. */
  async policies(groups = this.enabledGroups(), query = shortWait) {
    const names = new Set<string>();
    const distinct = (await unlessAborted(toolsIn(groups, query), this.run.signal)).filter(
      ({ tool }) => !names.has(tool.name) && names.add(tool.name),
    );
    const { permissions, settings } = this.run;
    const situation = { approval: settings.approval, mode: settings.mode, rules: permissions.rules() };
    return distinct.map((found) => {
      const use = { tool: found.tool.name, group: found.group };
      const { policy } = strictest(
        { policy: usualDecision(use, situation).policy },
        { policy: botPolicy(this.bot, use, settings.mode) },
      );
      return { ...found, policy };
    });
  }

  private async lookUp(name: string | undefined): Promise<GroupedTool | undefined> {
    if (name === undefined) return undefined;
    // Asking the MCP group waits for servers that are still connecting.
    const candidates = this.groups().filter((group) => (group.name === 'mcp') === name.startsWith('mcp__'));
    for (const group of candidates) {
      const tool = (await unlessAborted(group.tools({ name }), this.run.signal)).find((each) => each.name === name);
      if (tool) return { tool, group: group.name };
    }
    return undefined;
  }

  /** Added tools stay on whichever groups are switched off. */
  private groups(off: ToolGroupName[] = []): ToolGroup[] {
    const tools = [...this.added.values()];
    const added: ToolGroup = { name: 'plugins', summary: '', everyday: true, tools: async () => tools };
    const others = [...builtInGroups, ...this.run.extensions.groups()];
    return [...others.filter(({ name }) => !off.includes(name)), ...(tools.length > 0 ? [added] : [])];
  }

  private enabledGroups(): ToolGroup[] {
    const { disable, clarify } = this.run.settings;
    const canAsk = clarify && this.audience.questions !== 'none';
    return this.groups(canAsk ? disable : [...disable, 'clarify']);
  }

  private isLoaded(group: ToolGroupName): boolean {
    if (!this.bot) return this.loaded.has(group);
    return group !== 'mcp' || Object.keys(this.bot.tools).some((key) => key.startsWith('mcp'));
  }

  private isAdvertised({ tool, group }: GroupedTool): boolean {
    return Boolean(tool.everyday) || this.isLoaded(group) || this.added.get(tool.name) === tool;
  }

  private async usable(groups: ToolGroup[], query: ToolQuery): Promise<GroupedTool[]> {
    return (await this.policies(groups, query)).filter(({ policy }) => policy !== 'deny');
  }
}
