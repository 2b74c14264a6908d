import { common, createLowlight } from 'lowlight';

/** A piece of code in one colour. */
export interface CodeSpan {
  text: string;
  className?: string;
}

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

function spansOf(node: Node, className?: string): CodeSpan[] {
  if (node.type === 'text') return [{ text: node.value, className }];
  if (node.type !== 'element') return [];
  const own = [node.properties.className].flat().join(' ');
  return node.children.flatMap((child) => spansOf(child, own));
}

export function highlight(code: string, language: string): CodeSpan[] {
  if (!lowlight.registered(language)) return [{ text: code }];
  return lowlight.highlight(language, code).children.flatMap((node) => spansOf(node));
}
