// The words that make a sentence a question, and say nothing of its subject.

import { fold } from "../analysis/fold.ts";
import { isFunctionWord } from "../analysis/function-words.ts";

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/).map(fold));

interface StopWords {
  /** A question starts with one of these. */
  openers: Set<string>;
  /** These are dropped, as are the openers. */
  functionWords: Set<string>;
  /** An answer may well have these, but as often says the same in other words. */
  vague: Set<string>;
}

const stopWordsOf = (openers: string, functionWords: string, vague: string): StopWords => ({
  openers: setOf(openers),
  functionWords: setOf(functionWords),
  vague: setOf(vague),
});

const ENGLISH = stopWordsOf(
  "how what whats when where which who whom whose why can could do does did is are should will would",
  `s t d m ll re ve don doesn didn isn aren won wasn shouldn couldn cant dont im please tell explain wonder wondering hi hello
  thanks thank anyone anybody somebody someone something anything somehow really actually exactly just quite very he she his her
  him mine myself itself here ok okay got lot lots thing things stuff supposed able having doing`,
  `make makes making made get gets getting use uses using used want wants wanted need needs needed way ways possible best good
  better right proper properly correct correctly easy easiest easily simple simplest recommended know find see look let lets give
  take takes put go goes come keep try trying work works happen happens mean means meaning difference differences between
  differ many much long often far big old like out up down off over only own one each every all both other another same
  different more most less still already again ever even not no without after before while during until unless instead inside
  within through kind sort help show say new certain particular specific given whole several multiple two`,
);

const LANGUAGES = [
  ENGLISH,
  stopWordsOf(
    "wie was wann wo wer wen wem warum wieso weshalb welche welcher welches welchen welchem wozu womit woher wofür kann gibt",
    `der die das den dem des ein eine einen einem einer eines ich man wir sie es du mein meine meinen mir mich sich ist sind war
    wird werden wurde hat habe haben muss soll sollte darf können und oder zu zum zur in im an am auf mit von vom für bei aus um
    dass wenn ob bitte denn eigentlich`,
    "lange lang viel viele oft machen mache macht tun geht nicht besten bedeutet funktioniert brauche braucht",
  ),
  stopWordsOf(
    "comment quoi quand où qui pourquoi quel quelle quels quelles combien que qu est puis peut",
    `le la les l un une des du de d je j on nous vous il elle ils ce c cette ces mon ma mes se s t y a à au aux en dans sur pour
    par avec et ou sont faut doit dois peux ai ont ne n si`,
    "faire fait temps pas plus possible signifie fonctionne utiliser",
  ),
  stopWordsOf(
    "cómo qué cuándo dónde quién cuál cuáles cuánto cuánta cuántos cuántas puedo",
    "el la los las un una unos unas de del a al en con por para y o es son está están hay se me mi mis yo lo le su debo debe puede si",
    "hacer hago hace tiempo no más posible significa funciona usar",
  ),
  stopWordsOf(
    "como quando onde quem qual quais quanto quanta quantos quantas posso que",
    "o a os as um uma de do da dos das em no na nos nas com por para e ou são está há se me meu minha eu devo deve pode",
    "fazer faço faz tempo não mais possível significa funciona usar",
  ),
  stopWordsOf(
    "come cosa cos quando dove chi perché quale quali qual quanto quanta quanti quante posso che",
    "il lo la i gli le l un una uno di del della dei a al alla da in nel nella con su per e o sono si mi mio mia io devo deve può se",
    "fare faccio fa tempo non più possibile significa funziona usare",
  ),
  stopWordsOf(
    "hoe wat wanneer waar wie waarom welk welke hoeveel kan",
    "de het een ik je we men mijn is zijn wordt worden moet mag heb heeft van in op aan met voor bij naar om te en of dat die er",
    "lang vaak doen doe maken maak niet betekent werkt gebruiken",
  ),
  stopWordsOf(
    "hur vad när var vem varför vilken vilket vilka hvordan hva hvad hvor hvem hvorfor hvornår hvilken hvilke",
    "jag jeg man vi min mitt en ett et den det är er ska skal kan har i på av af till til med för och og eller att at om",
    "länge lenge længe många mange mycket gör inte ikke",
  ),
  stopWordsOf(
    "jak co kiedy gdzie kto dlaczego jaki jaka jakie który która które ile czy",
    "się jest są to w we z ze na do o od po dla i lub mogę można należy trzeba mój moje",
    "długo często zrobić nie",
  ),
  stopWordsOf(
    "как что когда где кто почему зачем какой какая какое какие каком какую сколько можно чем",
    "я мне мы мой это такое ли в во на с со к по о об из для у и или а же бы есть нужно надо могу если при",
    "долго часто сделать делать не значит работает времени",
  ),
];

export function isStopWord(stopWords: StopWords, form: string): boolean {
  return (
    stopWords.openers.has(form) || stopWords.functionWords.has(form) || (stopWords === ENGLISH && isFunctionWord(form))
  );
}

/** The stop words of the language that has most of these folded words. One language's "die" is another's subject. */
export function stopWordsFor(forms: readonly string[]): StopWords {
  const counts = LANGUAGES.map((stopWords) => forms.filter((form) => isStopWord(stopWords, form)).length);
  return LANGUAGES[counts.indexOf(Math.max(...counts))];
}

/** Words of Chinese, Japanese, Korean and Thai. What Japanese writes in hiragana alone is nearly all grammar. */
export const UNSPACED_STOP_WORDS = new RegExp(
  `^(?:${String.raw`\p{sc=Hira}+ [的了吗嗎呢吧啊是在有要我你该該能会會用和与與或把被对對从從为為请請问問这這那个個些么麼什怎样樣如何哪里裡儿谁誰多少几幾久以可应應需]+
  何[\p{sc=Hira}分時度]* 方法 教え\p{sc=Hira}* 私 多[长長] [时時][间候間] 어떻게 어떤 어디.* 언제.* 왜 누가 누구.* 무엇.* 무슨 뭐.* 얼마.* 몇 하나요
  합니까 하[는면죠지] 해야 있나요 되나요 수 방법.? อะไร อย่างไร ที่ไหน เมื่อไร ทำไม ใคร ไหม เท่าไร กี่ คือ ได้ ที่ ของ`
    .split(/\s+/)
    .join("|")})$`,
  "u",
);

/** The endings that Japanese and Korean put on a word. */
export const UNSPACED_ENDING =
  /(?<=\p{sc=Han})\p{sc=Hira}+$|(?<=\p{sc=Hang})(?:에서|으로|인가요|입니까|[은는을를의에])$/u;
