"""`read`, on files as their programs write them, and on pages from a loopback server."""

import io
import zipfile

import openpyxl
import psutil
import pypdfium2 as pdfium
import pytest

from planboard.formats.documents import model
from planboard.plan.errors import StepError
from planboard.plan.files import describe_file
from planboard.tools.documents import parsers
from tests.documents.support import sample, saved, scanned
from tests.servers import Raw, Server

WORDS = "Descale the kettle every month with citric acid, and rinse it twice before you use it again. "
SITE_PAGE = """<!doctype html><html><head><title>Guide</title><style>p {{}}</style><script>track()</script></head>
<body><header><a href="/">Acme home</a><nav><a href="/shop">Shop</a></nav></header>
<div class="cookie-banner">We use cookies to give you the best experience. <button>Accept</button></div>
<{0}><h1>Guide</h1><p>{1}</p><h2>Prices</h2><table><tr><th>Model</th><th>unit_price</th></tr>
<tr><td rowspan="2">K1</td><td>007</td></tr><tr><td><span class="share-price">$5</span></td></tr></table>
<ul><li>See <a href="https://example.org/a">the list</a></li></ul><h2>Hotline 555</h2></{0}>
<aside>Related posts</aside><footer>Copyright Acme</footer></body></html>"""


@pytest.fixture
def read(call, context):
    return lambda name, data=None, **more: call("read", source=context.files.add(name, data or sample(name)), **more)


@pytest.fixture
def site(add_settings):
    with Server() as server:
        add_settings(f'[http]\nallow = ["127.0.0.1:{server.port}"]')
        yield server


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize("name", ["en-chromium.pdf", "en-libreoffice.pdf", "en.docx"])
def test_english_keeps_headings_tables_and_lists(read, name):
    text = read(name)
    lines = text.splitlines()
    assert [line for line in lines if line[:1] == "#"] == [
        "# Kettle handbook",
        "## Prices",
        "## Warranty",
        "### Hotline",
    ]
    assert "office kettle is efficient and fills in fifty seconds" in text
    assert {"| Model | Code | Price | Remark |", "| Family |  | $80 | None |", "2. Let it cool."} <= set(lines)
    assert "| Compact | 007 | $1,200.50 | A long remark that has to wrap inside its cell because it says a" in text
    assert "| Holds 10^3 ml |\n\n" + "[Page 2]\n\n" * name.endswith(".pdf") + "## Warranty" in text


@pytest.mark.parametrize("name", ["zh-chromium.pdf", "zh-libreoffice.pdf", "zh.docx", "zh.mhtml"])
def test_chinese_keeps_its_characters(read, name):
    text = read(name)
    assert (
        "# 水壶手册\n\n本手册面向长期使用本产品的用户。页面内容包括大小、电力、风门和食用水的说明，文字较长，因此会"
        in text
    )
    assert "|型号|功率|价格|\n|---|---|---|\n|XK-2041|80瓦|199元|" in text.replace(" ", "")
    assert text.endswith("## 保修\n\n保修期为两年。所有价格均已含税，运费另计。")


def word_file(body, pages, **parts):
    """The body of a file as Word saves it, in the English handbook's place."""
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    maths = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    archive = zipfile.ZipFile(io.BytesIO(sample("en.docx")))
    members = {name: archive.read(name) for name in archive.namelist()}
    members["docProps/app.xml"] = f"<Properties><Pages>{pages}</Pages></Properties>"
    for name, inside in {"document": f"<w:body>{body}</w:body>", **parts}.items():
        members[f"word/{name}.xml"] = f"<w:{name} {space} {maths}>{inside}</w:{name}>"
    return zipped(members)


def paragraph(text, properties="", before=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r>{before}<w:t>{text}</w:t></w:r></w:p>"


def test_clauses_keep_the_numbers_that_word_shows(read):
    levels = [("chineseCounting", "第%1条", ""), ("decimal", "%1.%2", "<w:isLgl/>"), ("lowerRoman", "(%3)", "")]
    numbering = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{1 if at else 10}"/><w:numFmt w:val="{form}"/>{more}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text, more) in enumerate(levels)
    )
    numbering = f'<w:abstractNum w:abstractNumId="0">{numbering}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    listed = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr>'.format
    styles = (
        f'<w:style w:type="paragraph" w:styleId="1"><w:name w:val="heading 1"/><w:pPr>{listed(0)}</w:pPr></w:style>'
    )
    kinds = {"H": '<w:pStyle w:val="1"/>', "a": listed(1), "b": listed(2), "-": ""}
    body = "".join(paragraph(each, kinds[each]) for each in "Ha-abbHa") + "<w:p><m:oMath/></w:p>"
    footer = paragraph("Call 555 0100")
    assert read("a.docx", word_file(body, 1, numbering=numbering, styles=styles, footer1=footer)).split("\n\n") == [
        *("# 第十条 H", "10.1 a", "-", "10.2 a", "(i) b", "(ii) b", "# 第十一条 H", "11.1 a"),
        *("[Equation]", "Page footer: Call 555 0100", "[Equations in the file were not read.]"),
    ]


def test_words_pages_are_given_only_if_they_add_up(read):
    turn = "<w:lastRenderedPageBreak/>"
    rows = "".join(f"<w:tr>{f'<w:tc>{cell}</w:tc>' * 2}</w:tr>" for cell in (paragraph("a"), paragraph("b", "", turn)))
    body = paragraph("One") + paragraph("Two", "", f'<w:br w:type="page"/>{turn}') + f"<w:tbl>{rows}</w:tbl>"
    assert read("a.docx", word_file(body, 3)) == (
        "[Page 1]\n\nOne\n\n[Page 2]\n\nTwo\n\n| a | a |\n| --- | --- |\n\n[Page 3]\n\n| b | b |"
    )
    assert "Page" not in read("a.docx", word_file(body, 4))


def test_slides_keep_numbers_notes_tables_and_charts(read):
    text = read("quarter.pptx")
    assert text.startswith("[Page 1]\n\n## Third quarter\n\n- Sales rose\n  - 销量增长两成\n\nNotes: Thank the team.")
    assert "[Page 2]\n\n## By region\n\n| Region | Units |\n| --- | --- |\n| 华东 | 1,200 |" in text
    assert text.endswith("| Series | July | August |\n| --- | --- | --- |\n| Units | 400 | 800 |")


def test_cells_are_as_a_spreadsheet_shows_them(read, context):
    assert read("stock.xlsx") == (
        "## 库存\n\nStock list\n\n| Code | Name | Share | Since | Total |\n| --- | --- | --- | --- | --- |\n"
        "| 007 | 水壶 | 15% | 2024-02-01 | 6 |\n| 012 | a\\|b<br>c | 50% |  | #DIV/0! |"
    )
    book = openpyxl.Workbook()
    book.active.append([*range(300), "=1+1"])
    book.save(file := io.BytesIO())
    assert "| 299 | =1+1 |" in read("wide.xlsx", file.getvalue())
    assert "never worked out" in context.notes[0]


@pytest.mark.parametrize(
    "data",
    [
        "code,name\n007,水壶\n".encode(),
        '\ufeffsep=;\r\ncode;name\r\n\r\n="007";水壶;\r\n'.encode(),
        "code\tname\r\n007\t水壶".encode("utf-16"),
    ],
)
def test_csv_as_it_is_saved(read, data):
    assert read("parts.csv", data) == "| code | name |\n| --- | --- |\n| 007 | 水壶 |"


def test_a_header_with_a_blank_corner_stays_the_header(read):
    assert read("a.csv", b",a,b\n0,1,2\n1,3,4\n").startswith("|  | a | b |\n| --- | --- | --- |\n| 0 |")


def test_another_encoding_is_named_and_never_guessed(read, failure, context):
    file = context.files.add("退货.txt", data := "退货期限为七天。".encode("gbk"))
    assert 'is not UTF-8 text. Save the file as UTF-8. Or name its "encoding"' in failure("read", source=file)
    assert read("退货.txt", data, encoding="gbk") == "退货期限为七天。"


def test_a_scanned_page_is_not_lost_in_silence(read, context):
    text = read("mixed.pdf", scanned(1))
    assert text.startswith("[Page 1: its content is a picture, which was not read]\n\n[Page 2]\n\n# Warranty")
    assert context.notes == ["mixed.pdf: Page 1 is scanned or made of pictures, and could not be read."]


def test_a_file_that_cannot_be_read_says_why(failure, context):
    blank, long = pdfium.PdfDocument.new(), pdfium.PdfDocument.new()
    for document, count in ((blank, 1), (long, model.PAGES + 1)):
        for _ in range(count):
            document.new_page(10, 10)
    bomb = bytearray(zipped({"[Content_Types].xml": "", "word/document.xml": ""}))
    at = bomb.rindex(b"PK\x01\x02") + 24  # the member's stated size
    bomb[at : at + 4] = (model.UNPACKED_BYTES + 1).to_bytes(4, "little")
    for name, data, reason in [
        ("scan.pdf", scanned(1, 2), "is scanned"),
        ("locked.pdf", sample("locked.pdf"), "is encrypted"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        ("old.doc", b"\xd0\xcf\x11\xe0....", "old Office format"),
        ("cut.pdf", sample("en-chromium.pdf")[:5_000], "is damaged"),
        ("cut.docx", sample("en.docx")[:2_000], "is damaged"),
        ("words.pdf", b"Not a PDF", "is damaged"),
        ("login.pdf", b"<!DOCTYPE html><p>Sign in", "holds a web page"),
        ("blank.pdf", saved(blank), "holds no text"),
        ("blank.txt", b" \n", "holds no text"),
        ("empty.md", b"", "is empty"),
        ("long.pdf", saved(long), "the limit is 2,000"),
        ("bomb.docx", bytes(bomb), "over the limit of 200,000,000 bytes"),
        ("photo.png", b"\x89PNG\r\n\x1a\n...", "is a picture"),
        ("all.zip", zipped({"a.txt": "a"}), "This kind of file cannot be read"),
        ("app.html", b"<div id=app></div><script src=app.js></script>", "until a browser runs its scripts"),
    ]:
        message = failure("read", source=context.files.add(name, data))
        assert message.startswith(f"{name} cannot be read. ") and reason in message


def test_content_decides_over_the_name(read):
    assert read("handbook.txt", sample("en.docx")) == read("handbook.doc", sample("en.docx")) == read("en.docx")


def test_a_parser_that_is_slow_or_dies_harms_nothing_else(read, failure, context, monkeypatch):
    file = context.files.add("a.csv", b"slow,file\n" * 100_000)
    with monkeypatch.context() as patch:
        patch.setattr(parsers, "SECONDS", 0.01)
        assert "took over 0.01 s" in failure("read", source=file)
    assert "| one |" in read("a.csv", b"one,two")
    own = [each for each in psutil.Process().children() if each.is_running() and _is_parser(each)]
    assert own and all("PLANBOARD_WORKSPACE" not in each.environ() for each in own)
    for each in own:
        each.kill()
    psutil.wait_procs(own)
    assert "| three |" in read("a.csv", b"three,four")


def _is_parser(process):
    try:
        return "documents.worker" in " ".join(process.cmdline())
    except psutil.Error:
        return False


def test_paths_stay_in_docs_and_files_in_their_run(workspace, call, failure, context):
    (workspace.docs / "a b.md").write_text("# A\r\nText")
    assert call("read", source="docs/a b.md") == call("read", source="a b.md") == "# A\nText"
    both = call("read", source=["a b.md", [context.files.add("c.txt", b"More")]])
    assert both == "[Source: docs/a b.md]\n\n# A\nText\n\n[Source: c.txt]\n\nMore"
    for outside in ("../planboard.toml", str(workspace.settings_file)):
        assert "outside docs/" in failure("read", source=outside)
    assert "not a web address" in failure("read", source=workspace.settings_file.as_uri())
    assert "A URL starts with https://" in failure("read", source="example.com/page")
    assert "was not given" in failure("read", source=describe_file("forged.txt", b"Other"))
    assert "nothing to read" in failure("read", source=[])


@pytest.mark.parametrize("box", ["article", "div"])
@pytest.mark.parametrize("length", [1, 12])
def test_a_page_gives_its_main_text_whole(site, call, box, length):
    site.script(Raw(SITE_PAGE.format(box, WORDS * length), headers={"Content-Type": "text/html"}))
    assert call("read", source=f"{site.url}/guide") == (
        f"# Guide\n\n{(WORDS * length).strip()}\n\n## Prices\n\n| Model | unit_price |\n| --- | --- |\n| K1 | 007 |\n"
        "| K1 | $5 |\n\n- See [the list](https://example.org/a)\n\n## Hotline 555"
    )


def test_untidy_markup_loses_no_text(read):
    lines = "".join(f"<font size=2>line {number}<br>" for number in range(600))
    table = "<table>Stray<tr><td>a<td>b</table><details><summary>Why?</summary>Because.</details>"
    text = read("old.htm", (table + lines).encode())
    assert text.startswith("Stray\n\n| a | b |\n| --- | --- |\n\nWhy?\n\nBecause.") and text.endswith("line 599")


def test_a_url_may_hold_any_document_in_its_own_encoding(site, call, failure):
    site.script(
        Raw(status=302, headers={"Location": "/download?id=1"}),
        Raw(sample("en-chromium.pdf"), headers={"Content-Type": "application/octet-stream"}),
        Raw('<meta charset="gb2312"><p>退货期限为七天。'.encode("gbk"), headers={"Content-Type": "text/html"}),
        Raw("型号,价格".encode("gbk"), headers={"Content-Type": "text/csv; charset=GBK"}),
        Raw("<h1>Not here</h1>", 404, {"Content-Type": "text/html"}),
    )
    assert "[Page 2]\n\n## Warranty" in call("read", source=site.url)
    assert call("read", source=site.url) == "退货期限为七天。"
    assert call("read", source=site.url).startswith("| 型号 | 价格 |")
    assert "answered 404" in failure("read", source=site.url)


def test_a_url_goes_through_the_guard(site, failure):
    with Server() as unlisted:
        site.script(Raw(status=302, headers={"Location": unlisted.url}))
        assert "private address" in failure("read", source=unlisted.url)
        assert "private address" in failure("read", source=site.url)
        assert not unlisted.requests


def test_a_table_is_given_as_rows(read):
    sheet = 'Expenses, March\r\nWho;Code;;Code;Note\r\nJosé;007;x;8;"a | b\r\nc"\r\nLi;9\r\n'.encode("cp1252")
    assert read("a.csv", sheet, encoding="windows-1252", as_rows=True) == [
        {"Who": "José", "Code": "007", "column (3)": "x", "Code (4)": "8", "Note": "a | b\nc"},
        {"Who": "Li", "Code": "9", "column (3)": "", "Code (4)": "", "Note": ""},
    ]
    assert read("empty.csv", b"Who,Code\n", as_rows=True) == []


def test_one_of_several_tables_must_be_chosen(read):
    two = b"| a |\n|---|\n| 1 |\n\nThen:\n\n| b |\n| :-: |\n| 2 |\n"
    assert read("two.md", two, table=2) == [{"b": "2"}]
    for data, more, said in ((two, {}, "2 tables"), (two, {"table": 3}, "2 tables"), (b"Words.", {}, "no table")):
        with pytest.raises(StepError, match=said):
            read("notes.md", data, as_rows=True, **more)
