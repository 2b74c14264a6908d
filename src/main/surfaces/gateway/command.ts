import { UsageError } from '../../../shared/errors.ts';
import { count } from '../../../shared/format.ts';
import { connectToProject, onInterrupt, requireModel, withClient } from '../cli/connect.ts';
import { exitCodes, say } from '../cli/print.ts';
import type { Options } from '../options.ts';
import { serveGateway } from './gateway.ts';
import { type ChatService, chooseService, tokensOf } from './services.ts';

const variableOf = ({ title }: ChatService, name: 'USERS' | 'API') => `TENON_${title.toUpperCase()}_${name}`;

function usersIn(service: ChatService, list = ''): Set<string> {
  const ids = list.split(/[\s,;]+/).filter(Boolean);
  const wrong = ids.find((id) => !service.userId.test(id));
  if (wrong)
    throw new UsageError(
      `"${wrong}" is not a ${service.title} user id. ${service.userIdHint}; a name can pass to someone else.`,
    );
  if (ids.length > 0) return new Set(ids);
  throw new UsageError(
    `No user is listed, so nobody would be answered. Give their ids in --allow or ${variableOf(service, 'USERS')}.`,
  );
}

export async function gatewayCommand(name: string | undefined, options: Options & { allow?: string }): Promise<number> {
  const { env } = process;
  const service = chooseService(name, env);
  const users = usersIn(service, options.allow ?? env[variableOf(service, 'USERS')]);
  const tokens = tokensOf(service, env);
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    await requireModel(client, workspace);
    const messenger = await service.open(
      tokens,
      env[variableOf(service, 'API')]?.trim().replace(/\/+$/, '') || undefined,
    );
    const { approval } = (await client.request('settings/get', { workspace })).settings;
    const ending = new AbortController();
    onInterrupt(() => ending.abort());
    say(
      `${messenger.name} answers ${count(users.size, 'user')} in ${workspace}, with ${approval} approval. Ctrl+C ends it.`,
    );
    await serveGateway({ client, workspace, messenger, users }, ending.signal);
    return exitCodes.done;
  });
}
