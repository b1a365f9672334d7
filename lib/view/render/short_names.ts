/** Shortens the names of a column together, so that different functions still look different. */
import { tagOf } from "../../symbols/name_tag.ts";
import { shortenName, textWidth, wordsOf } from "./shorten.ts";

export interface WholeName {
  text: string;
  /** Only a function has one: its symbol, or else its name. */
  identity?: string;
}

/** With less room than this, a tag would leave nothing of the name. */
const NARROWEST_TAGGED = 14;

/** Words of the language say less than a program's own, however rare they are. */
const COMMON_WORD = /^(std|const|true|false|void|unsigned|anonymous|namespace|allocator|\d\w*)$/;

/** A function's name that loses anything gains its tag, by which `function()` finds it. */
export function shortName({ text, identity }: WholeName, width: number): string {
  return identity === undefined || textWidth(text) <= width ? shortenName(text, width) : tagged(text, identity, width);
}

/** Names that would read the same each keep the word that the fewest of the others have, and gain their tags. */
export function shortNames(names: readonly WholeName[], width: number): string[] {
  const keyOf = ({ text, identity }: WholeName) => identity ?? text;
  const distinct = new Map(names.map((name) => [keyOf(name), name]));
  const shown = new Map<string, string>();
  const alike = Map.groupBy(distinct.values(), ({ text }) => shortenName(text, width - TAG_WIDTH));
  for (const rivals of alike.values()) {
    const words = rivals.length > 1 ? tellingWords(rivals) : [];
    const wholes = Map.groupBy(rivals, ({ text }) => text);
    rivals.forEach((name, i) => {
      const isClear = rivals.length === 1 || (textWidth(name.text) <= width && wholes.get(name.text)!.length === 1);
      shown.set(keyOf(name), isClear ? shortName(name, width) : tagged(name.text, keyOf(name), width, words[i]));
    });
  }
  // One symbol can have several texts, as in `parse` and `parse [no line]`.
  return names.map((name) =>
    distinct.get(keyOf(name))!.text === name.text ? shown.get(keyOf(name))! : shortName(name, width)
  );
}

const TAG_WIDTH = ` ${tagOf("")}`.length;

function tagged(text: string, identity: string, width: number, word?: string): string {
  if (width < NARROWEST_TAGGED) return shortenName(text, width);
  const room = width - TAG_WIDTH;
  const plain = shortenName(text, room);
  const telling = word === undefined || plain === text ? plain : shortenName(text, room, word);
  // The word is not worth the function's own name.
  const isWorthIt = wordsOf(plain).slice(-2).every((own) => own === "const" || telling.includes(own));
  return `${isWorthIt ? telling : plain} ${tagOf(identity)}`;
}

function tellingWords(rivals: readonly WholeName[]): (string | undefined)[] {
  const words = rivals.map(({ text }) => [...new Set(wordsOf(text))]);
  const counts = new Map<string, number>();
  for (const word of words.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);
  return words.map((own) => {
    const telling = own.filter((word) => counts.get(word)! < rivals.length);
    const rank = (word: string) => counts.get(word)! + (COMMON_WORD.test(word) ? rivals.length : 0);
    return telling.sort((a, b) => rank(a) - rank(b)).at(0);
  });
}
