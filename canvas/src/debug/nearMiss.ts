/** Why a rule that did not hold nearly did, and a condition that would have. */

import { asText } from "../model/format";
import type { Json } from "../model/plan";
import type { Run, StepRecord, Verdict } from "../model/run";
import { expand, quote, subjectOf, type Tests } from "./conditions";

export interface Fix {
  label: string;
  when: Tests;
}

export interface NearMiss {
  sentence: string;
  fix?: Fix;
}

const LONGEST_LABEL = 200;
const SHORTEST_MISSPELT = 5;
const MARKS = /[\p{P}\s`]+/u;
const NUMBER = /^[+-]?\d*\.?\d+$/;
/** These scripts put no space between words, so a word has no edge to look for. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const INCLUSIVE: Record<string, [string, string]> = { gt: ["ge", "at least"], lt: ["le", "at most"] };

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const wordsOf = (text: string) => text.split(MARKS).filter(Boolean);
const bare = (text: string) => wordsOf(text.normalize("NFKC")).join("");
const sameLetters = (left: string, right: string) => left.toLowerCase() === right.toLowerCase();

export function nearMiss(run: Run, record: StepRecord, verdict: Verdict): NearMiss | null {
  // Where another rule names this very value, the difference is meant.
  const isNamed = record.rules.some((each) => each.held && each.when !== null && "equals" in expand(each.when));
  if (verdict.held !== false || isNamed) return null;
  const { of: subject, ...tests } = expand(verdict.filled ?? verdict.when);
  const [only, ...others] = Object.entries(tests);
  const value = subjectOf(run, record, verdict.when);
  if (!only || others.length || value === undefined || typeof value === "object") return null;
  const miss = missOf(only[0], only[1], asText(value).trim());
  // A fix would write down what a reference stood for in this run, or take a `#` in the value for one.
  if (!miss?.fix || JSON.stringify([miss.fix.when, { ...expand(verdict.when), of: null }]).includes("#")) {
    return miss && { sentence: miss.sentence };
  }
  return subject === undefined ? miss : { ...miss, fix: { ...miss.fix, when: { of: subject, ...miss.fix.when } } };
}

function missOf(test: string, operand: Json, value: string): NearMiss | null {
  const wanted = asText(operand).trim();
  if (!bare(wanted) || wanted.length > LONGEST_LABEL) return null;
  if (test === "equals") return nearlyEqual(wanted, value);
  if (test === "contains" && !NUMBER.test(wanted) && bare(value).toLowerCase().includes(bare(wanted).toLowerCase())) {
    return { sentence: `It has ${quote(wanted)}, but with other spaces or punctuation.` };
  }
  const [inclusive, words] = INCLUSIVE[test] ?? [];
  if (!inclusive || !NUMBER.test(value) || Number(value) !== Number(wanted)) return null;
  return {
    sentence: `It is exactly ${wanted}, which this rule leaves out.`,
    fix: { label: `Use "${words} ${wanted}"`, when: { [inclusive]: operand } },
  };
}

function nearlyEqual(wanted: string, value: string): NearMiss | null {
  const alsoAccept = {
    label: `Also accept ${quote(value, 24)}`,
    when: { any: [{ equals: wanted }, { equals: value }] },
  };
  if (NUMBER.test(wanted)) {
    const isAmong = value.match(/-?\d+(\.\d+)?/g)?.some((each) => Number(each) === Number(wanted));
    return isAmong ? { sentence: `It has the number ${wanted}, but is not that number alone.` } : null;
  }
  if (sameLetters(wanted, value)) {
    return {
      sentence: `It differs from ${quote(wanted)} only in letter case.`,
      fix: { label: "Ignore letter case", when: { matches: `(?i)^\\s*${literal(wanted)}\\s*$` } },
    };
  }
  if (sameLetters(bare(wanted), bare(value))) {
    const hasSameWords = sameLetters(wordsOf(wanted).join(" "), wordsOf(value).join(" "));
    const matches = `(?i)^[\\W_]*${wordsOf(wanted).map(literal).join("[\\W_]+")}[\\W_]*$`;
    const also = bare(wanted) === bare(value) ? "" : "letter case and ";
    return {
      sentence: `It differs from ${quote(wanted)} only in ${also}punctuation.`,
      fix: hasSameWords ? { label: "Ignore case and punctuation", when: { matches } } : alsoAccept,
    };
  }
  if (hasWord(value, wanted)) {
    const when: Tests = UNSPACED.test(wanted) ? { contains: wanted } : { matches: `(?i)${bounded(wanted)}` };
    return {
      sentence: `It has ${quote(wanted)}, but among other words.`,
      fix: { label: "Look for the word anywhere", when },
    };
  }
  if (wanted.length < SHORTEST_MISSPELT || /\d/.test(wanted + value) || !isOneSlipFrom(wanted, value)) return null;
  return { sentence: `It differs from ${quote(wanted)} by one slip in spelling.`, fix: alsoAccept };
}

function hasWord(text: string, word: string): boolean {
  if (UNSPACED.test(word)) return text.toLowerCase().includes(word.toLowerCase());
  return new RegExp(`(?<![\\p{L}\\p{N}_])${literal(word)}(?![\\p{L}\\p{N}_])`, "iu").test(text);
}

/** `\b` finds an edge only beside a letter or digit. */
const bounded = (word: string) =>
  /^[\p{L}\p{N}].*[\p{L}\p{N}]$/u.test(word) ? `\\b${literal(word)}\\b` : `(?<!\\w)${literal(word)}(?!\\w)`;

/** One letter more, fewer or other, or two swapped. */
function isOneSlipFrom(wanted: string, value: string): boolean {
  const [left, right] = [wanted.toLowerCase(), value.toLowerCase()];
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  const restIsEqual = (skipLeft: number, skipRight: number) =>
    left.slice(at + skipLeft) === right.slice(at + skipRight);
  const isSwap = left[at] === right[at + 1] && left[at + 1] === right[at] && restIsEqual(2, 2);
  return restIsEqual(1, 1) || restIsEqual(1, 0) || restIsEqual(0, 1) || isSwap;
}
