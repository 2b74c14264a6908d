import { expect, onTestFinished, test, vi } from 'vitest';
import { converse, refusal, says, startVendor } from '../../../e2e/support/vendor-server.ts';

const llamaWith = (parameters) => ({ data: [{ id: 'm', owned_by: 'llamacpp', meta: { n_params: parameters } }] });

async function served(page) {
  const pages = { '/v1/models': page };
  const vendor = await startVendor(() => says('ok'), pages);
  const { model } = await converse({ baseUrl: vendor.url });
  return { model, vendor, change: (next) => Object.assign(pages, { '/v1/models': next }) };
}

function laterBy(milliseconds) {
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + milliseconds);
  onTestFinished(() => clock.mockRestore());
}

test('a small model is recognised once its server has finished loading it', async () => {
  const { model, change } = await served(() => refusal('Loading model', 503));
  expect(await model.profile()).toEqual({ local: false, small: false });
  change(llamaWith(3e9));
  expect(await model.profile()).toEqual({ local: true, small: true });
});

test('a server that is restarted with a larger model is no longer guided', async () => {
  const { model, change } = await served(llamaWith(3e9));
  expect(await model.profile()).toEqual({ local: true, small: true });
  change(llamaWith(30e9));
  laterBy(61_000);
  expect(await model.profile()).toEqual({ local: true, small: false });
});

test('what is known of a model stays while its server is away', async () => {
  const { model, vendor } = await served(llamaWith(3e9));
  await model.profile();
  vendor.close();
  laterBy(61_000);
  expect(await model.profile()).toEqual({ local: true, small: true });
});

test('a server with no list of models is not asked at each step', async () => {
  const { model, vendor } = await served(undefined);
  await model.profile();
  await model.profile();
  expect(vendor.gets).toHaveLength(1);
});
