/**
 * What can be told from the wording of a request or a reply. These tests know only English. In another language they
 * find nothing, and the model is left to work by itself.
 */

const forbidsChanges =
  /\b(?:do not|don't|never|without|no need to) (?:\w+ )?(?:chang|edit|modif|touch|fix|writ)\w* (?:anything|any |it\b|files|code|the code)|\b(?:just|only) (?:tell|explain|show|describe)/i;
const saysToWait = /\b(?:ask me|check with me|wait (?:for|until)|stop for now|not yet|tomorrow|from now on)\b/i;
/** What is asked for belongs in the reply, not in a file. */
const wantsText =
  /\b(?:give|write|show|tell|send) me\b|\b(?:write|make|create|draft) (?:a |an |the |up )*(?:\w+ )?(?:plan|message|regex|command|query|example|snippet|summary|list|description|explanation|e-?mail)\b(?!.* (?:in|to|into) \S+\.\w)/i;
const notAboutCode = /\b(?:typos?|spelling|readme|docs|documentation|changelog|comments|should also)\b/i;
const asksForWords =
  /^\W*(?:please |can you |could you )*(?:what|why|how|where|which|who|when|is|are|does|do|did|should|would|explain|describe|review|show|list|tell|summari[sz]e|find|look|check|suggest|plan|give)\b/i;
const ordersFix = /(?:^|[.!?:,;\n]\s*|\b(?:and|then|please|you|to me) )(?:fix|repair|correct|solve|resolve)\b/i;
const reportsFault =
  /\b(?:should(?:n't)?|must|instead of|expect(?:ed|s)?|bug|broken|fail(?:s|ing|ed)?|wrong(?:ly)?|incorrect(?:ly)?|crash(?:es)?)\b/i;
const ordersChange =
  /(?:^|[.!?:,;\n]\s*|\b(?:and|then|please|you) )(?:add|change|create|implement|make|move|refactor|remove|delete|rename|replace|update|write)\s/i;

/** Whether the user wants a fault in code fixed, another change made, or neither. */
export function intentOf(request: string): 'fix' | 'change' | undefined {
  const text = request.slice(0, 4000).replace(/\bhow (?:do|can|could|would|should) (?:I|we|you) \w+/gi, 'how');
  if (forbidsChanges.test(text) || tellsToWait(text)) return undefined;
  const fix = notAboutCode.test(text) ? 'change' : 'fix';
  if (ordersFix.test(text)) return fix;
  if (wantsText.test(text)) return undefined;
  if (ordersChange.test(text)) return 'change';
  return reportsFault.test(text) && !asksForWords.test(text) && !text.trimEnd().endsWith('?') ? fix : undefined;
}

export const tellsToWait = (request: string) => saysToWait.test(request.slice(0, 4000));

const nextStep =
  /^\W*(?:(?:ok|okay|sure|now|first|next|then|so|to [^,]{1,80}),? )*(?:let me|let's|I'll|I will|I'm going to|I am going to|I need to)(?: now| first| next| then| also| go ahead and)* (?:start|begin|read|open|look|take a look|check|examine|inspect|search|find|run|edit|change|fix|update|apply|add|write|create|make|modify|replace|remove|use the|call|try|verify)\b/i;
const leavesItToTheUser =
  /\b(?:(?:if|once|when|after|until|on) your?|would you|do you want|let me know|next time|later|from now on|in future)\b/i;

/** Whether a reply ends by saying what its writer does next. */
export function announcesStep(reply: string): boolean {
  const ending = reply
    .slice(-4000)
    .trimEnd()
    .replace(/```[^`]*```$/, '')
    .trimEnd();
  const lastSentence = ending.split(/(?<=[.!?])\s+|\n+/).at(-1) ?? '';
  return nextStep.test(lastSentence.replaceAll('’', "'")) && !leavesItToTheUser.test(lastSentence) && !asksUser(reply);
}

export const asksUser = (reply: string) => reply.trimEnd().endsWith('?');
export const showsCode = (reply: string) => reply.includes('```') || /"(?:arguments|old_string)"\s*:/.test(reply);
export const listsSteps = (reply: string) => /^\W*1[.)] /m.test(reply) && /^\W*2[.)] /m.test(reply);
