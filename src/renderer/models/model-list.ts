import type { ListedModel } from '../../shared/protocol/models.ts';

/** The models that have every word of the query in their id. */
export function matching<Model extends ListedModel>(models: Model[], query: string): Model[] {
  const words = query.toLowerCase().split(/\s+/);
  return models.filter(({ id }) => words.every((word) => id.toLowerCase().includes(word)));
}

function windowLabel({ contextWindow: tokens }: ListedModel): string {
  if (!tokens) return '';
  const unit = tokens % 1000 === 0 ? 1000 : 1024;
  return tokens >= 1e6 ? `${Number((tokens / unit ** 2).toFixed(1))}M` : `${Math.round(tokens / unit)}K`;
}

const amount = (dollars: number) => `$${Number(dollars.toPrecision(3))}`;

/** What is known of a model: a short label, and the same in full with its abilities. */
export function factsOf(model: ListedModel): { label: string; title: string } {
  const { price, reasons, seesImages } = model;
  const size = windowLabel(model);
  const rates = price && [price.input, price.output].map(amount);
  const full = [
    size && `${size} tokens of context`,
    rates && `${rates[0]} in and ${rates[1]} out for a million tokens`,
    reasons && 'Can reason',
    seesImages !== undefined && (seesImages ? 'Sees images' : 'Text only'),
  ];
  return { label: [rates?.join(' / '), size].filter(Boolean).join(' · '), title: full.filter(Boolean).join('\n') };
}
