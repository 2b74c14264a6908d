import { z } from 'zod';
import { settingsSchema } from '../../../shared/settings/index.ts';
import { exitCodes, print } from './print.ts';

export function schemaCommand(): number {
  const schema = z.toJSONSchema(settingsSchema, {
    io: 'input',
    // zod leaves out the default of a value that it preprocesses, such as a word in any letter case.
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
    },
  });
  print(
    JSON.stringify({ ...schema, title: 'Tenon settings', allowComments: true, allowTrailingCommas: true }, null, 2),
  );
  return exitCodes.done;
}
