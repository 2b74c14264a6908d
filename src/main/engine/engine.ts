import type { Notify } from '../../shared/protocol/index.ts';
import type { Notice } from '../../shared/status.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { Config } from '../config/config.ts';
import type { Launch } from '../config/launch.ts';
import { UserLayers } from '../config/user.ts';
import { OpenProjects } from '../project/open-projects.ts';
import type { Project } from '../project/project.ts';
import { Follower } from '../session/follower.ts';
import { OpenSessions } from '../session/open-sessions.ts';
import type { Session } from '../session/session.ts';
import { Blobs } from '../store/blobs.ts';
import { Store } from '../store/store.ts';
import { SshQuestions } from './ssh-questions.ts';

export interface EngineOptions extends Launch {
  /** The folder that Tenon was started on. */
  location?: string;
}

export type Engine = Awaited<ReturnType<typeof createEngine>>;

/** Everything that one running Tenon holds. Surfaces make their requests to it through `serve`. */
export async function createEngine(options: EngineOptions) {
  const listeners = new Set<Notify>();
  const notify: Notify = (name, payload) => {
    for (const listener of listeners) listener(name, payload);
  };

  const user = new UserLayers(options);
  const { home } = user;
  const store = new Store(home);
  store.drafts.onChange = (draft) => notify('drafts/changed', draft);
  const blobs = new Blobs(home);
  const config = await Config.open(user);
  config.onChange(() => notify('settings/changed', {}));
  const sshQuestions = new SshQuestions(notify);
  const projects = new OpenProjects({ user, blobs, notify, ask: sshQuestions.ask });
  const sessions = new OpenSessions(store, blobs, projects, notify);
  const follower = new Follower(home, store, sessions, notify);
  let closing: Promise<void> | undefined;

  async function shutDown() {
    follower.close();
    sshQuestions.attend(false);
    await sessions.close();
    await projects.close();
    user.files.close();
    blobs.close();
    store.close();
  }

  return {
    ...{ home, env: options.env, location: options.location, user, config, store, blobs },
    ...{ projects, sessions, follower, sshQuestions, listeners, notify },
    /** What the next surface to start should be told. */
    notices: [] as Notice[],
    project: (id: string): Promise<Project> => projects.get(id),
    /** The folder that the user opened. */
    checkout: async (id: string): Promise<Checkout> => (await projects.get(id)).main,
    session: (id: string): Promise<Session> => sessions.get(id),
    /** Stops every run and ends every process that it started. */
    close(): Promise<void> {
      closing ??= shutDown();
      return closing;
    },
  };
}
