// How English sentences say what a thing is.

const SENTENCE_START = /(?<=^|\n|[.!?:]\s)(?:(?<article>An?|The) )?(?=(?<words>(?:\S+ ){2,9}))/g;
const MAX_SUBJECT_WORDS = 4;
/** What follows the subject in "A tisane (herbal tea) is an infusion". "Is" alone would also fit "is poured". */
const PREDICATE =
  /^(?:\([^)]*\),? )?(?:(?:is|are) (?:an?|the|one|\p{Lu}\S+['’]s|(?!\w+(?:ous|less)\b)\w+[^s\s]s)|means?|refers? to|stands for) /u;

/** 2 if a sentence of `text` defines the subject, 1 if one speaks of all such things, as "A kettle boils" does, or else 0. */
export function definitionGrade(text: string, isSubject: (words: string) => boolean): 0 | 1 | 2 {
  let grade: 0 | 1 = 0;
  for (const { groups = {} } of text.matchAll(SENTENCE_START)) {
    const words = groups.words.split(" ");
    for (let length = 1; length <= MAX_SUBJECT_WORDS; length++) {
      if (!isSubject(words.slice(0, length).join(" "))) continue;
      if (PREDICATE.test(words.slice(length).join(" "))) return 2;
      if (groups.article?.startsWith("A")) grade = 1;
    }
  }
  return grade;
}
