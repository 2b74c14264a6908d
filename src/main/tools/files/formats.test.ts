import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import photon from '@silvia-odwyer/photon-node';
import { imageSize } from 'image-size';
import { describe, expect, test } from 'vitest';
import { imagesIn, pdf, png } from '../../../../e2e/support/documents.ts';
import { startEditing } from '../../../../e2e/support/files.ts';
import { call, textOf } from '../../../../e2e/support/model-server.ts';
import { makeProject } from '../../../../e2e/support/project.ts';

const decoded = (bytes) => photon.PhotonImage.new_from_byteslice(bytes);

async function shown(bytes, path = 'picture') {
  const tenon = await startEditing({ [path]: bytes });
  await tenon.work(call('read_file', { path }));
  return { text: tenon.model.results()[0], images: imagesIn(tenon.model.requests.at(-1)) };
}

describe('a picture', () => {
  test('reaches the model as it is, whatever its name', async () => {
    expect(await shown(png(30, 20), 'a.jpg')).toEqual({ text: 'a.jpg (PNG, 30×20)', images: [png(30, 20)] });
  });

  test('is scaled down when it is too wide or too heavy', async () => {
    const wide = await shown(png(9000, 90));
    expect(wide.text).toBe('picture (PNG, 9000×90, shown at 2000×20)');
    expect(imageSize(wide.images[0])).toMatchObject({ width: 2000, height: 20, type: 'png' });
    const noisy = await shown(png(1400, 1400, () => Math.random() * 256));
    expect(noisy.images[0].length).toBeLessThanOrEqual(1.5 * 2 ** 20);
  });

  test('in WebP is sent as PNG', async () => {
    const { text, images } = await shown(Buffer.from(decoded(png(8, 4)).get_bytes_webp()));
    expect([text, imageSize(images[0]).type]).toEqual(['picture (WebP, 8×4)', 'png']);
  });

  test('from a camera that was held sideways is turned upright', async () => {
    const jpeg = Buffer.from(decoded(png(32, 16, (x) => (x < 16 ? 0 : 255))).get_bytes_jpeg(95));
    const turnRight = 'ffe100224578696600004d4d002a00000008000101120003000000010006000000000000';
    const { images } = await shown(
      Buffer.concat([jpeg.subarray(0, 2), Buffer.from(turnRight, 'hex'), jpeg.subarray(2)]),
    );
    const pixels = decoded(images[0]).get_raw_pixels();
    expect(imageSize(images[0])).toMatchObject({ width: 16, height: 32 });
    expect([pixels[4 * 15] < 30, pixels.at(-4 * 16) > 220]).toEqual([true, true]);
  });

  test('that is cut short, or claims a vast size, is refused with the cause', async () => {
    const cut = await shown(png(300, 300, (x, y) => x * y).subarray(0, 200));
    expect(cut).toEqual({ text: 'Error: Cannot read picture: it is damaged or incomplete.', images: [] });
    const vast = png(1, 1);
    vast.writeBigUInt64BE(0x0001000000010000n, 16);
    expect((await shown(vast)).text).toContain('more than 150 million pixels');
  });
});

describe('a PDF', () => {
  const page = (name, lines) =>
    Array.from({ length: lines }, (_, index) => `${name} line ${index} ${'word '.repeat(15)}end`);

  test('is read by page', async () => {
    const { text } = await startEditing({ 'a.pdf': pdf([['Grüße', 'from Köln'], ['Two'], ['Three']]) });
    expect(await text('read_file', { path: 'a.pdf' })).toBe(
      'a.pdf (PDF, 3 pages)\n--- Page 1 ---\nGrüße\nfrom Köln\n--- Page 2 ---\nTwo\n--- Page 3 ---\nThree',
    );
    expect(await text('read_file', { path: 'a.pdf', offset: 2, limit: 1 })).toMatch(
      /\)\n--- Page 2 ---\nTwo\n\(Pages 2-2 of 3\. Continue with offset=3\.\)$/,
    );
    expect(await text('read_file', { path: 'a.pdf', offset: 4 })).toContain('it has only 3 pages');
  });

  test('that is long can be read to its end by following the notes', async () => {
    const pages = [page('a', 200), page('b', 200), page('c', 500), page('d', 2)];
    const { text } = await startEditing({ 'a.pdf': pdf(pages) });
    let whole = '';
    for (let next = ['', '1', '0']; next; ) {
      const part = await text('read_file', {
        path: 'a.pdf',
        offset: Number(next[1]),
        byte_offset: Number(next[2] ?? 0),
      });
      next = /Continue with offset=(\d+)(?: and byte_offset=(\d+))?/.exec(part);
      whole += part.replace(/^(a\.pdf|---|\().*$/gm, '');
    }
    expect(whole.replaceAll('\n', '')).toBe(pages.flat().join(''));
  });

  test('that is scanned, encrypted or broken says so', async () => {
    const files = {
      'scan.pdf': pdf([[]]),
      'locked.pdf': pdf([['a']], { locked: true }),
      'cut.pdf': '%PDF-1.4\n1 0 obj',
    };
    const { text } = await startEditing(files);
    expect(await text('read_file', { path: 'scan.pdf' })).toMatch(/\(No text\.\)\n.*such as a scan/);
    expect(await text('read_file', { path: 'locked.pdf' })).toMatch(/^Error: .*encrypted and needs a password/);
    expect(await text('read_file', { path: 'cut.pdf' })).toMatch(/^Error: Cannot read cut.pdf: it is damaged/);
  });

  test('is not overwritten with the text that was read from it', async () => {
    const { text, bytes } = await startEditing({ 'a.pdf': pdf([['One']]) });
    await text('read_file', { path: 'a.pdf' });
    expect(await text('write_file', { path: 'a.pdf', content: 'One, changed' })).toMatch(/^Error: /);
    expect(bytes('a.pdf')).toEqual(pdf([['One']]));
  });
});

describe('a notebook', () => {
  const code = (id, source, outputs = []) => ({
    cell_type: 'code',
    execution_count: 3,
    id,
    metadata: { tags: [id] },
    outputs,
    source,
  });
  const cells = [
    { cell_type: 'markdown', id: 'title', metadata: {}, source: ['# Café\n', 'Sales'] },
    code(
      'sum',
      ['total = "a" + \\\n', '    "b"\n', 'print(total)'],
      [
        { output_type: 'stream', name: 'stdout', text: ['ab\n'] },
        { output_type: 'error', ename: 'E', evalue: 'no', traceback: ['\u001b[31mE\u001b[0m: no'] },
      ],
    ),
    code('plot', 'plot()', [
      { output_type: 'display_data', data: { 'image/png': `${png(9, 9).toString('base64')}\n` } },
    ]),
  ];
  const json = (list = cells, indent = 1, minor = 5) =>
    `${JSON.stringify({ cells: list, metadata: { scale: 1.5 }, nbformat: 4, nbformat_minor: minor }, null, indent)}\n`
      .replace('1.5', '1.50')
      .replace('é', '\\u00e9');
  const path = 'n.ipynb';

  test('is shown as cells with their outputs and pictures', async () => {
    const { text, images } = await shown(json(), path);
    expect(text.split('\n').slice(1, -1)).toEqual([
      ...['1|# %% [markdown] id=title', '2|# Café', '3|Sales'],
      ...['4|# %% [code] id=sum', '5|total = "a" + \\', '6|    "b"', '7|print(total)', 'Output:', '> ab', '> E: no'],
      ...['8|# %% [code] id=plot', '9|plot()', 'Output:', '> [Image 1]'],
    ]);
    expect(images).toEqual([png(9, 9)]);
  });

  test.each([
    ["Jupyter's layout", json()],
    ['two spaces, CRLF and a byte order mark', `\uFEFF${json(cells, 2).replaceAll('\n', '\r\n')}`],
    ['one line', json(cells, 0)],
  ])('in %s keeps every byte but those that are edited', async (_, before) => {
    const { edit, read } = await startEditing({ [path]: before });
    expect(await edit(path, '"b"\nprint(total)', '"c"\nprint(total)')).toMatch(/^Edited n.ipynb at line 6/);
    await edit(path, 'Sales', 'Costs');
    await edit(path, 'plot()', 'plot()\nshow()');
    expect(read(path)).toBe(
      before.replace('\\"b', '\\"c').replace('Sales', 'Costs').replace('plot()', 'plot()\\nshow()'),
    );
  });

  test('gains, loses and retypes cells through edit_file, apply_patch and write_file', async () => {
    const { edit, text, read } = await startEditing({ [path]: json() });
    const stored = () => JSON.parse(read(path)).cells;
    await edit(path, 'Sales\n', 'Sales\n# %% [code]\nimport os\n');
    const added = { ...code(stored()[1].id, ['import os']), execution_count: null, metadata: {} };
    expect(read(path)).toBe(json(cells.toSpliced(1, 0, added)));
    expect(added.id).toMatch(/^\w{8}$/);

    const hunk = '@@\n-# %% [code] id=plot\n+# %% [markdown] id=plot\n plot()';
    await text('apply_patch', { patch: `*** Begin Patch\n*** Update File: ${path}\n${hunk}\n*** End Patch` });
    expect(stored()[3]).toEqual({
      cell_type: 'markdown',
      id: 'plot',
      metadata: { tags: ['plot'] },
      source: ['plot()'],
    });

    await text('write_file', {
      path,
      content: '# %% [code] id=sum\nprint(1)\n# %% [markdown] id=title\n# Café\nSales\n',
    });
    expect(read(path)).toBe(json([{ ...cells[1], source: ['print(1)'] }, cells[0]]));
  });

  test('without ids keeps each output with its cell when one is added above', async () => {
    const old = cells.map(({ id: _, ...cell }) => cell);
    const { edit, read } = await startEditing({ [path]: json(old, 1, 4) });
    await edit(path, '# %% [code] cell=2', '# %% [raw]\nnew\n# %% [code] cell=2');
    expect(read(path)).toBe(json(old.toSpliced(1, 0, { cell_type: 'raw', metadata: {}, source: ['new'] }), 1, 4));
  });

  test('is not split at a line of code that looks like a header', async () => {
    const before = json([code('a', ['x = 1\n', '# %% [markdown]\n', 'y = 2'])]);
    const { edit, read } = await startEditing({ [path]: before });
    await edit(path, 'y = 2', 'y = 3');
    expect(read(path)).toBe(before.replace('y = 2', 'y = 3'));
  });

  test('has its metadata edited by quoting the JSON, and its outputs not at all', async () => {
    const { edit, read } = await startEditing({ [path]: json() });
    expect(await edit(path, 'E: no', 'fine')).toMatch(/^Error: .*not found/);
    await edit(path, '"scale": 1.50', '"scale": 2');
    expect(read(path)).toBe(json().replace('1.50', '2'));
  });

  test('loses no cell that was not read, and is not replaced by a script', async () => {
    const { text, read } = await startEditing({ [path]: json() });
    expect(await text('read_file', { path, limit: 3 })).toContain('3|Sales\n(Lines 1-3 of 9. Continue with offset=4.)');
    expect(await text('write_file', { path, content: '# %% [markdown] id=title\nNew\n' })).toMatch(
      /^Error: .*not read/,
    );
    await text('read_file', { path, offset: 4 });
    expect(await text('write_file', { path, content: 'print(1)\n' })).toMatch(/^Error: .*starts with a line such as/);
    expect(read(path)).toBe(json());
    expect(await text('write_file', { path, content: '# %% [markdown] id=title\nNew\n' })).toMatch(/^Overwrote/);
  });

  test('can be created from cells, and is read as text while its JSON is broken', async () => {
    const { text, read } = await startEditing({ 'bad.ipynb': '{"cells": [\n' });
    await text('write_file', { path, content: '# %% [code]\nprint(1)\n' });
    expect(JSON.parse(read(path))).toMatchObject({ nbformat: 4, cells: [{ source: ['print(1)'], outputs: [] }] });
    expect(await text('read_file', { path: 'bad.ipynb' })).toContain('1|{"cells": [');
  });

  test('comes through a mention, like a picture and a PDF', async () => {
    const files = {
      [path]: json(),
      'a b.png': png(5, 5),
      'a.pdf': pdf([['Hello']]),
      'cut.png': png(5, 5).subarray(0, 40),
    };
    const { turn, model } = await startEditing(files);
    await turn('See @"a b.png", @a.pdf, @cut.png and @n.ipynb.');
    expect(imagesIn(model.requests[0])).toEqual([png(5, 5), png(9, 9)]);
    expect(textOf(model.requests[0].messages.at(-1))).toMatch(
      /Page 1 ---\nHello.*cut.png: it is damaged.*7\|print\(total\)/s,
    );
  });
});

describe('a name that only looks the same', () => {
  test.each([
    ['Shot 9.41\u202fAM.txt', 'Shot 9.41 AM.txt'],
    ['Cafe\u0301/Bob’s\u00a0“notes”.txt', `Café/Bob's "notes".txt`],
    ["café's.txt", 'cafe\u0301’s.txt'],
  ])('%s is read and edited', async (real, asked) => {
    const { edit, tree } = await startEditing({ [real]: 'old\n' });
    const before = Object.keys(tree());
    expect(await edit(asked, 'old', 'new')).toContain(`Edited ${real} `);
    expect([Object.keys(tree()), tree()[real]]).toEqual([before, expect.stringContaining('new')]);
  });

  test('is no guess between two, and never wins over the very name', async () => {
    const { text, save } = await startEditing({ 'a\u00a0b': 'one', 'a\u202fb': 'two' });
    expect(await text('read_file', { path: 'a b' })).toMatch(/could mean (?=.*"a\\u00a0b")(?=.*"a\\u202fb")/);
    save({ 'a b': 'three' });
    expect(await text('read_file', { path: 'a b' })).toContain('1|three');
  });

  test('can be the new name in a move, and leads out of the project no more than any other', async () => {
    const { text, tree, root } = await startEditing({ 'it’s': 'a\n' });
    await text('apply_patch', { patch: "*** Begin Patch\n*** Update File: it’s\n*** Move to: it's\n*** End Patch" });
    expect(Object.keys(tree())).toEqual(["it's"]);
    symlinkSync(makeProject({ secret: 'x' }), join(root, 'a\u00a0b'));
    expect(await text('read_file', { path: 'a b/secret' })).toContain('outside the project');
  });
});
