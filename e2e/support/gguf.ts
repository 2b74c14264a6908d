const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

/** GGUF's numbers for the types of values. */
const types = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };
const tokenTypes = { normal: 1, unknown: 2, control: 3, byte: 6 };
const whole = (value: number) => [u32(types.uint32), u32(value)];
const string = (value: string) => [u32(types.string), text(value)];
const list = (type: number, items: Buffer[]) => [u32(types.array), u32(type), u64(items.length), ...items];

/**
 * A Llama model of 300 kB that llama.cpp really runs. Its one layer adds nothing, so each token alone decides the next:
 * the token `reply` follows any other, and the end follows that.
 */
export function tinyModel(reply: string): Buffer {
  const width = 64;
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
  const tokens = ['<unk>', '<s>', '</s>', ...bytes, '▁', reply.replaceAll(' ', '▁')];
  const { unknown, control, byte, normal } = tokenTypes;
  const kinds = [unknown, control, control, ...bytes.map(() => byte), normal, normal];
  const [end, answer] = [2, tokens.length - 1];

  const values = Object.entries({
    'general.architecture': string('llama'),
    'llama.context_length': whole(32_768),
    'llama.embedding_length': whole(width),
    'llama.feed_forward_length': whole(width),
    'llama.block_count': whole(1),
    'llama.attention.head_count': whole(1),
    'llama.attention.layer_norm_rms_epsilon': [u32(types.float32), Buffer.from(Float32Array.of(1e-5).buffer)],
    'tokenizer.ggml.model': string('llama'),
    'tokenizer.ggml.tokens': list(types.string, tokens.map(text)),
    'tokenizer.ggml.token_type': list(types.int32, kinds.map(u32)),
  });

  const tensor = (name: string, shape: number[], weight = (_row: number, _column: number) => 0) => {
    const length = shape.reduce((product, size) => product * size);
    const data = Float32Array.from({ length }, (_, at) => weight(Math.floor(at / width), at % width));
    return { name: `${name}.weight`, shape, data: Buffer.from(data.buffer) };
  };
  const matrices = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const tensors = [
    tensor('token_embd', [width, tokens.length], (token, column) => Number(column === (token === answer ? 1 : 0))),
    tensor('output', [width, tokens.length], (token, column) => (token === [answer, end][column] ? 10 : 0)),
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => tensor(name, [width], () => 1)),
    ...matrices.map((name) => tensor(`blk.0.${name}`, [width, width])),
  ];

  const header = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(values.length)];
  for (const [key, value] of values) header.push(text(key), ...value);
  let offset = 0;
  for (const { name, shape, data } of tensors) {
    header.push(text(name), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
    offset += data.length;
  }
  const start = Buffer.concat(header);
  return Buffer.concat([start, Buffer.alloc(-start.length & 31), ...tensors.map(({ data }) => data)]);
}
