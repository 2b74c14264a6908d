import { decode } from '../../../checkout/files/encoding.ts';
import { answerCalls } from '../../../concurrency/worker-calls.ts';
import type { SourceFile } from '../sources.ts';
import { type SyntaxLanguage, syntaxLanguageOf } from './languages.ts';
import { outlineOf } from './outline.ts';
import { Pattern } from './patterns.ts';

const methods = {
  outline: outlineOf,

  check(source: string, languages: SyntaxLanguage[]) {
    return languages.map((language) => {
      const pattern = new Pattern(source, language);
      const refusal = pattern.refusal();
      return { language, usable: !refusal, problem: pattern.syntaxError() ?? refusal };
    });
  },

  find(source: string, languages: SyntaxLanguage[], files: SourceFile[], limit: number) {
    const patterns = new Map(languages.map((language) => [language, new Pattern(source, language)]));
    return files.flatMap(({ path, bytes }) => {
      const language = syntaxLanguageOf(path, languages);
      const pattern = language && patterns.get(language);
      return pattern?.find(path, decode(Buffer.from(bytes ?? []))).slice(0, limit) ?? [];
    });
  },
};

export type SyntaxWorker = typeof methods;

answerCalls(methods);
