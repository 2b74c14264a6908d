import { UsageError } from '../../../shared/errors.ts';
import type { Messenger } from './messenger.ts';

interface Token {
  /** Tenon's own variable, then the usual one. */
  variables: [string, string];
  shape: RegExp;
  /** Ends the sentence "Set VARIABLE to". */
  description: string;
}

export interface ChatService {
  title: string;
  tokens: Token[];
  userId: RegExp;
  userIdHint: string;
  /** Loads the service's library, and signs in. `api` replaces the service's address. */
  open(tokens: string[], api?: string): Promise<Messenger>;
}

const services: ChatService[] = [
  {
    title: 'Telegram',
    tokens: [
      {
        variables: ['TENON_TELEGRAM_TOKEN', 'TELEGRAM_BOT_TOKEN'],
        shape: /^\d+:[\w-]+$/,
        description: 'the token that @BotFather gave you. It looks like 123456:ABC-DEF',
      },
    ],
    userId: /^[1-9]\d*$/,
    userIdHint: 'That is a number',
    open: async ([token = ''], api) => (await import('./telegram/telegram.ts')).openTelegram(token, api),
  },
  {
    title: 'Slack',
    tokens: [
      {
        variables: ['TENON_SLACK_TOKEN', 'SLACK_BOT_TOKEN'],
        shape: /^xoxb-[\w-]+$/,
        description: "the app's Bot User OAuth Token. It starts with xoxb-",
      },
      {
        variables: ['TENON_SLACK_APP_TOKEN', 'SLACK_APP_TOKEN'],
        shape: /^xapp-[\w-]+$/,
        description: 'an app-level token with the scope connections:write. It starts with xapp-',
      },
    ],
    userId: /^[UW][A-Z\d]+$/,
    userIdHint: 'That looks like U012AB3CD',
    open: async ([bot = '', app = ''], api) => (await import('./slack/slack.ts')).openSlack(bot, app, api),
  },
  {
    title: 'Discord',
    tokens: [
      {
        variables: ['TENON_DISCORD_TOKEN', 'DISCORD_TOKEN'],
        shape: /^[\w-]+\.[\w-]+\.[\w-]+$/,
        description: "the token on your application's Bot page, in Discord's developer portal",
      },
    ],
    userId: /^[1-9]\d*$/,
    userIdHint: 'That is a number',
    open: async ([token = ''], api) => (await import('./discord/discord.ts')).openDiscord(token, api),
  },
];

const givenIn = (env: NodeJS.ProcessEnv, { variables: [own, usual] }: Token) => env[own]?.trim() || env[usual]?.trim();

/** The service with this name. With no name, the first whose token is set. */
export function chooseService(name: string | undefined, env: NodeJS.ProcessEnv): ChatService {
  const service = services.find(({ title, tokens }) =>
    name ? title.toLowerCase() === name.trim().toLowerCase() : tokens.some((token) => givenIn(env, token)),
  );
  if (service) return service;
  throw new UsageError(
    name
      ? `"${name}" is not a chat service; choose from telegram, slack, discord.`
      : "Set TENON_TELEGRAM_TOKEN, TENON_SLACK_TOKEN or TENON_DISCORD_TOKEN to your bot's token.",
  );
}

export function tokensOf({ tokens }: ChatService, env: NodeJS.ProcessEnv): string[] {
  return tokens.map((token) => {
    const given = givenIn(env, token);
    if (given && token.shape.test(given)) return given;
    throw new UsageError(`Set ${token.variables[0]} to ${token.description}.`);
  });
}
