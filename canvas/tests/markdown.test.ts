import assert from "node:assert/strict";
import { test } from "node:test";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import { columnsOf, partOf } from "../src/evidence/fields";
import { mayBeMarkdown, PLUGINS } from "../src/evidence/literal";
import { unmarked, unmarkedEnd } from "../src/evidence/unmarked";

const html = (text: string) => renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: PLUGINS }, text));
const asParagraph = (text: string) => renderToStaticMarkup(createElement("p", null, text));

const INLINE = [
  "2*3*4",
  "2**3**4",
  "(a+b)*(c+d)*(e)",
  "单价*数量*税率",
  "a_b_c and __init__.py",
  "logs/*/2024/*/out",
  "~5 to ~10",
  "one\ntwo",
  "<answer>42</answer>",
  "Ada <ada@example.com>",
  "rows[i](x)",
  "![x](http://127.0.0.1/x.png)",
  "[x](javascript:alert(1))",
  "[x](JaVa&#115;cript:alert(1))",
  "[x](data:text/html,hi)",
  "[x](/settings)",
];
const WHOLE = [
  "1984.",
  "- 5",
  ">= 5",
  ">>> x = 1",
  "#",
  "+ added",
  "    indented\n        more",
  "Total\n=====",
  "[1]: see above",
  "\\\\server\\share\\*.txt &amp;",
  "<script>\nalert(1)\n</script>",
];

test("text that is not Markdown stays as it is", () => {
  for (const text of [...INLINE, ...WHOLE]) assert.equal(html(text), asParagraph(text));
});

test("it does so beside Markdown too", () => {
  for (const text of INLINE) assert.equal(html(`# Title\n\n${text}`), `<h1>Title</h1>\n${asParagraph(text)}`);
});

test("Markdown is read as models write it", () => {
  assert.match(html("**重点：**内容，*really*"), /<strong>重点：<\/strong>内容，<em>really<\/em>/);
  assert.match(html("Prices:\n| a | b |\n|---|--:|\n| 1<br>2 | `x` |"), /<td>1<br\/>\n2<\/td>.*<code>x<\/code>/);
  assert.match(html("<answer>\n**yes**\n</answer>"), /&lt;answer&gt;\n<strong>yes/);
  assert.match(html("1. a\n5. b"), /<li value="5">b/);
  assert.match(html("[a](https://example.com/a)"), /href="https:\/\/example.com\/a"/);
});

test("text that would freeze the parser is not given to it, and a long answer is", () => {
  const endless = ["*a ".repeat(999) + "b* ".repeat(999), "![".repeat(999), `${"> ".repeat(999)}a`];
  assert.deepEqual(endless.map(mayBeMarkdown), [false, false, false]);
  const code = ["```py", ...Array(300).fill("rows[0] * 2"), "```"].join("\n");
  const long = ["- **a** [1]\n".repeat(999), "| **a** | b |\n".repeat(999), code];
  assert.deepEqual(long.map(mayBeMarkdown), [true, true, true]);
});

test("a field's reference is spelled as a plan reads it", () => {
  const spelled = ["名字", "unit price", 0, 'a"b', "#"].map((key) => partOf("#E1", key));
  assert.deepEqual(spelled, ["#E1.名字", '#E1["unit price"]', "#E1[0]", `#E1['a"b']`, null]);
});

test("only records that are alike make a table", () => {
  assert.deepEqual(columnsOf([{ a: 1, b: 2 }, { a: 3 }]), ["a", "b"]);
  assert.equal(columnsOf([{ a: 1 }, { b: 2 }]), null);
  assert.equal(columnsOf([{ a: 1 }, 2]), null);
});

test("an excerpt has the words of Markdown, and keeps marks that are not meant as that", () => {
  const reply =
    "## Answer\n\nSee **the [book](https://a.example)**.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n3. `x`\n4. y";
  assert.equal(unmarked(reply), "Answer\nSee the book.\na · b\n1 · 2\n3. x\n4. y");
  for (const text of [...INLINE, "- 5", "---", '{"a": "**b**"}']) assert.equal(unmarked(text), text);
});

test("a reply that is being written shows no marks, closed or not", () => {
  const reply = `${"Words. ".repeat(200)}\n\n## Plan\n\n- **First** this, then **that one** and 2**3`;
  for (let end = reply.indexOf("##"); end < reply.indexOf("2**"); end++)
    assert.doesNotMatch(unmarkedEnd(reply.slice(0, end), 160), /[*#]/);
  assert.equal(unmarkedEnd(reply, 41), "Plan\n• First this, then that one and 2**3");
});
