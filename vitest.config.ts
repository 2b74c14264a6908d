import { defineConfig } from 'vitest/config';

/** The tests that run a second time, with their project behind SSH: those whose subject touches its files or processes. */
const overSsh = {
  usual: ['src/main/tools/files/*.test.ts', 'src/main/checkout/history/snapshot.test.ts'],
  slow: [
    'agent/context/{environment,instructions}',
    'api/{files,git}',
    'checkout/{copy,git,secrets}/*',
    'checkout/history/snapshot',
    'checkout/rehearsal/rehearsal',
    'checkout/shell/{python,terminal}',
    'checkout/shell/sandbox/{denied-files,everyday,git-tracking,hosts,sandbox}',
    'code/lsp/supervisor',
    'extensions/{skills,mcp/servers}',
    'gate/gate',
    'pipeline/{verify,hooks/hooks}',
    'project/worktree',
    'session/{attempts,history,merge,undo}',
    'tools/{edit,eval,files,git,search,shell}/*',
    'tools/{checks/verify,lsp/lsp}',
  ].map((files) => `src/main/${files}.test.ts`),
};

export default defineConfig(({ mode }) => ({
  test: {
    projects: [
      {
        extends: true,
        test: { name: 'local', include: [mode === 'slow' ? '{src,e2e}/**/*.slow.ts' : '{src,e2e}/**/*.test.{ts,tsx}'] },
      },
      {
        extends: true,
        test: {
          name: 'ssh',
          include: mode === 'slow' ? overSsh.slow : overSsh.usual,
          env: { TENON_TEST_HOST: 'ssh' },
        },
      },
    ],
    exclude: ['e2e/fixtures/**'],
    setupFiles: ['e2e/support/vitest-setup.ts'],
    env: { TENON_DISCOVERY_URLS: '', TENON_SSH_CONFIG: '/dev/null', TENON_KEY_STORE: 'file' },
    // A test may end while one of its own requests is open. Closing its client then rejects that request.
    onUnhandledError: ({ message, stack = '' }) =>
      !(message.includes('connection got disposed') && /e2e\/support\/|\.test\.ts/.test(stack)),
    testTimeout: 90_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
    // Most tests wait for processes much of the time, so one more than two cores keeps both busy.
    maxWorkers: 3,
  },
}));
