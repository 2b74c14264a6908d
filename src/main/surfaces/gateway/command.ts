import { UsageError } from '../../../shared/errors.ts';
import { count } from '../../../shared/format.ts';
import { connectToProject, onInterrupt, requireModel, withClient } from '../cli/connect.ts';
import { exitCodes, say } from '../cli/print.ts';
import type { Options } from '../options.ts';
import { serveGateway } from './gateway.ts';
import { openTelegram } from './telegram/telegram.ts';

function usersIn(list = ''): Set<string> {
  const ids = list.split(/[\s,;]+/).filter(Boolean);
  const wrong = ids.find((id) => !/^[1-9]\d*$/.test(id));
  if (wrong)
    throw new UsageError(`"${wrong}" is not a Telegram user id. That is a number; a name can pass to someone else.`);
  if (ids.length > 0) return new Set(ids);
  throw new UsageError(
    'No user is listed, so nobody would be answered. Give their ids in --allow or TENON_TELEGRAM_USERS.',
  );
}

function tokenIn(env: NodeJS.ProcessEnv): string {
  const token = env.TENON_TELEGRAM_TOKEN?.trim() || env.TELEGRAM_BOT_TOKEN?.trim();
  if (token && /^\d+:[\w-]+$/.test(token)) return token;
  throw new UsageError('Set TENON_TELEGRAM_TOKEN to the token that @BotFather gave you. It looks like 123456:ABC-DEF.');
}

export async function gatewayCommand(options: Options & { allow?: string }): Promise<number> {
  const { env } = process;
  const users = usersIn(options.allow ?? env.TENON_TELEGRAM_USERS);
  const token = tokenIn(env);
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    await requireModel(client, workspace);
    const messenger = await openTelegram(token, env.TENON_TELEGRAM_API?.trim().replace(/\/+$/, '') || undefined);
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
