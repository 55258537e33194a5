/** `#name` in an editor: marked where it stands, and offered when `#` is typed. */

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  closeCompletion,
  completionKeymap,
  currentCompletions,
} from "@codemirror/autocomplete";
import { type EditorState, type Extension, Prec } from "@codemirror/state";
import { type Command, Decoration, keymap, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Suggestion } from "../model/generated";

const BEGUN = /(?<!#)#\{?[\p{L}\p{N}_.@]*/u;
const STILL_BEGUN = /^#\{?[\p{L}\p{N}_.@]*$/u;
/** As `plan/parts.py` reads them: `.field`, `.unit-price`, `[0]` and `["field"]`, whose quotes YAML may escape. */
const PARTS = String.raw`(?:\.[@$]?(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_]+(?:-\w+)*|\p{L}+)|[\[［] ?(?:-?\d+|\\?"[^"#]*"|'[^'#]*') ?[\]］])*`;
const FULL_WIDTH = 0xfee0;
const MARK = Decoration.mark({ class: "pb-reference" });

/** A search for suggestions may be under way with no list in view. It ends, and the key keeps its usual meaning. */
const closeList: Command = (view) => {
  const isShown = currentCompletions(view.state).length > 0;
  return closeCompletion(view) && isShown;
};

const LIST_KEYS = [
  { key: "Escape", run: closeList },
  ...completionKeymap.filter(({ key }) => key !== "Escape"),
  { key: "Enter", run: closeList },
];

type OffersAt = (state: EditorState, at: number) => Suggestion[] | Promise<Suggestion[]>;

export function references(offers: Suggestion[]): Extension {
  return [marks(offers.filter(({ kind }) => kind !== "field").map(({ name }) => name)), offering(() => offers)];
}

export function offering(offersAt: OffersAt): Extension {
  return [
    completion(offersAt),
    Prec.highest(keymap.of(LIST_KEYS)),
    Prec.high(keymap.of([{ key: "Tab", run: acceptCompletion }])),
  ];
}

export function marks(known: string[]): Extension {
  const names = known.toSorted((a, b) => b.length - a.length).map(inEitherWidth);
  const name = `(?:${["[EＥ][\\d０-９]+", ...names].join("|")})`;
  const matcher = new MatchDecorator({
    regexp: new RegExp(`(?<!#)[#＃](?:[{｛][^{}｛｝#]*[}｝]|${name}(?!(?<=\\w)\\w)(?:@all\\b)?${PARTS})`, "gu"),
    decoration: MARK,
  });
  return ViewPlugin.define(
    (view) => ({
      marked: matcher.createDeco(view),
      update(update: ViewUpdate) {
        this.marked = matcher.updateDeco(update, this.marked);
      },
    }),
    { decorations: (plugin) => plugin.marked },
  );
}

/** A pattern for the name, which may be typed in full-width letters. */
const inEitherWidth = (name: string) =>
  name.replace(/[^\p{L}\p{N}_＿]/gu, ".").replace(/[\w０-９Ａ-Ｚａ-ｚ＿]/g, (letter) => {
    const narrow = letter.normalize("NFKC");
    return `[${narrow}${String.fromCharCode(narrow.charCodeAt(0) + FULL_WIDTH)}]`;
  });

function completion(offersAt: OffersAt): Extension {
  const listed = (from: number, offers: Suggestion[]) => ({
    from,
    validFor: STILL_BEGUN,
    options: offers.map(({ name, detail }, sortText) => ({
      // A field that is written `["first name"]` is found by typing `.first`, as any other is.
      label: `#${name.replace(/\[\\?"(.*?)\\?"\]/g, ".$1")}`,
      displayLabel: `#${name}`,
      apply: `#${name}`,
      detail,
      sortText: String(sortText).padStart(5, "0"),
    })),
  });
  const source = (context: CompletionContext) => {
    const begun = context.matchBefore(BEGUN);
    if (!begun) return null;
    const offers = offersAt(context.state, begun.from);
    return Array.isArray(offers) ? listed(begun.from, offers) : offers.then((each) => listed(begun.from, each));
  };
  return autocompletion({
    override: [source],
    defaultKeymap: false,
    icons: false,
    activateOnTypingDelay: 0,
    interactionDelay: 0,
  });
}
