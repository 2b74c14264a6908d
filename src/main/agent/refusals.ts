import { messageOf } from '../../shared/errors.ts';
import type { EventOf } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { Failure } from '../models/failure.ts';
import type { Image, Message, ModelRequest } from '../models/model.ts';
import type { Run } from '../pipeline/run.ts';
import { sha256 } from '../store/hash.ts';
import { isOutside, withPlainSchema } from '../tools/spec.ts';

type Request = Omit<ModelRequest, 'signal'>;
type Refused = Pick<EventOf<'refused'>, 'images' | 'schemas' | 'tools'>;

const hashes = new WeakMap<Image, string>();
/** A message stays the same object from request to request, so that its wire form can be cached. */
const reduced = new WeakMap<Message, { left: string; message: Message }>();

function hashOf(image: Image): string {
  const hash = hashes.get(image) ?? sha256(Buffer.from(image.base64, 'base64'));
  hashes.set(image, hash);
  return hash;
}

const imagesIn = (message: Message) => (message.role === 'assistant' ? [] : (message.images ?? []));

function withoutImages(message: Message, refused: string[]): Message {
  const left = imagesIn(message).flatMap((image, index) => (refused.includes(hashOf(image)) ? index + 1 : []));
  if (message.role === 'assistant' || left.length === 0) return message;
  const known = reduced.get(message);
  if (known?.left === left.join()) return known.message;
  const notes = left.map((number) => `[Image ${number} is left out: the model's server refused it.]`);
  const images = imagesIn(message).filter((image) => !refused.includes(hashOf(image)));
  const made = { ...message, text: [message.text, ...notes].join('\n'), images };
  reduced.set(message, { left: left.join(), message: made });
  return made;
}

function merged(refusals: Refused[]): Required<Refused> {
  const all = (part: keyof Refused) => [...new Set(refusals.flatMap((refusal) => refusal[part] ?? []))];
  return { images: all('images'), schemas: all('schemas'), tools: all('tools') };
}

function without(request: Request, refusals: Refused[]): Request {
  if (refusals.length === 0) return request;
  const { images, schemas, tools } = merged(refusals);
  return {
    ...request,
    messages: request.messages.map((message) => withoutImages(message, images)),
    tools: request.tools
      .filter(({ name }) => !tools.includes(name))
      .map((tool) => (schemas.includes(tool.name) ? withPlainSchema(tool) : tool)),
  };
}

/** What the server may object to, the smallest loss first. Images that it has not been sent before come first. */
function imageSuspects({ messages }: Request): Refused[] {
  const hashesIn = (some: Message[]) => [...new Set(some.flatMap(imagesIn).map(hashOf))];
  const fresh = hashesIn(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1));
  return [...fresh.slice(0, 10).map((hash) => [hash]), fresh, hashesIn(messages)].map((images) => ({ images }));
}

/** A server names a tool, or gives its place in the list, as in `tools.12.custom.input_schema`. */
function toolSuspects({ tools }: Request, outside: string[], said: string): Refused[] {
  const place = /(?:tools|function_declarations)[.[](\d+)(?!\]\.function_declarations)\b/.exec(said)?.[1];
  const words = new Set([...said.split(/[^\w-]+/), place && tools[Number(place)]?.name]);
  const named = outside.filter((name) => words.has(name));
  return [{ schemas: named }, { schemas: outside }, { tools: named }, { tools: named, schemas: outside }];
}

interface Objection {
  said: string;
  images: boolean;
  tools: boolean;
}

/** What an error may be about. A malformed request, with no word of which part, may be about either. */
function objectionIn(error: unknown): Objection | undefined {
  if (!(error instanceof Failure) || !['rejected', 'unreachable'].includes(error.kind)) return undefined;
  const { said = error.message, status } = error.details;
  const malformed = status === 400 || status === 415 || status === 422;
  const images = /image|picture|\bvision|multimodal|media.type/i.test(said);
  const tools = /schema|grammar/i.test(said) || (malformed && /\btools?\b|function/i.test(said));
  if (images || tools) return { said, images, tools };
  return malformed ? { said, images: true, tools: true } : undefined;
}

function suspectsIn(request: Request, outside: string[], objection: Objection): Refused[] {
  const images = objection.images ? imageSuspects(request) : [];
  const tools = objection.tools ? toolSuspects(request, outside, objection.said) : [];
  return [...images, ...tools, { ...images.at(-1), ...tools[1] }];
}

function noticeOf({ images = [], schemas = [], tools = [] }: Refused, error: unknown): string {
  const names = (list: string[]) => (list.length > 3 ? count(list.length, 'tool') : list.join(', '));
  const changes = [
    images.length > 0 && `without ${images.length === 1 ? 'an image' : count(images.length, 'image')}`,
    tools.length > 0 && `without ${names(tools)}`,
    schemas.length > 0 && `with a simpler schema for ${names(schemas)}`,
  ];
  return `The session goes on ${changes.filter(Boolean).join(' and ')}. ${messageOf(error)}`;
}

/**
 * Sends a request without what this model's server has refused in this session. If it is refused anew, it is sent
 * again without one suspect after another. Only a change that worked is recorded, and so outlasts a restart.
 */
export async function sendAroundRefusals<Result>(
  whole: Request,
  run: Run,
  send: (request: Request) => Promise<Result>,
): Promise<Result> {
  const model = run.settings.model ?? '';
  const known: Refused[] = run.events.filter((event) => event.type === 'refused').filter((one) => one.model === model);
  const outside = whole.tools.filter(isOutside).map(({ name }) => name);
  const tried = new Set<string>();
  const keyOf = ({ messages, tools }: Request) => JSON.stringify([messages.flatMap(imagesIn).map(hashOf), tools]);

  async function search(found: Refused[], error: unknown): Promise<Result> {
    const objection = objectionIn(error);
    if (!objection) throw error;
    const refused = without(whole, [...known, ...found]);
    tried.add(keyOf(refused));
    for (const suspect of suspectsIn(refused, outside, objection)) {
      const change = merged([...found, suspect]);
      const request = without(whole, [...known, change]);
      if (tried.has(keyOf(request))) continue;
      tried.add(keyOf(request));
      const answer = await send(request).then(
        (result) => ({ result }),
        (next: unknown) => ({ next }),
      );
      if ('result' in answer) {
        run.record({ type: 'refused', model, ...change });
        run.record({ type: 'notice', level: 'warning', text: noticeOf(change, error) });
        return answer.result;
      }
      // A server names one fault at a time, so an error about something else shows that the suspect was one of them.
      const next = objectionIn(answer.next);
      if (next?.images !== objection.images || next.tools !== objection.tools) return search([change], answer.next);
    }
    throw error;
  }

  return send(without(whole, known)).catch((error) => search([], error));
}
