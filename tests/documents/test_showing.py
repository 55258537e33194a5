"""What the Documents page does with a file that is not Unicode, and how passages and results are shown."""

import pytest

from planboard.formats.encodings import previews
from planboard.formats.unmarked import unmarked
from planboard.run.host.runner import Runner
from planboard.tools.documents.editing import document_bytes, save_as_unicode


def test_a_file_is_searched_once_its_encoding_is_chosen(workspace):
    text, name, runner = "商品,保修\r\n水壶,两年\r\n", "docs/shop/保修.csv", Runner.of(workspace)
    (file := workspace.root / name).parent.mkdir(parents=True)
    file.write_bytes(text.encode("gbk"))
    assert "水壶,两年" in previews(document_bytes(workspace.docs, name))["gb18030"]
    save_as_unicode(workspace.docs, name, "gb18030")
    assert file.read_bytes().decode("utf-8-sig") == text
    assert "两年" in runner.wait(runner.start({"steps": [{"id": "a", "tool": "retrieve", "args": "水壶"}]}, {})).result


@pytest.mark.parametrize(
    "text",
    [
        *("2*3*4", "2**3**4", "logs/*/a/*/b", "__init__", "> 5", "- 5", "1984.", r"C:\new\*.txt &amp;", "#1 <b>"),
        *('{"a": "**b**"}', "+ added", "3. three\n7. seven", "---", ""),
    ],
)
def test_text_that_is_not_meant_as_markdown_stays(text):
    assert unmarked(text) == text


def test_markdown_loses_its_marks():
    text = "## Care\n\n**Rinse** *well*, see [this](https://a.example) and `x`.\n\n- one\n\na | b\n--|--\n1 | 2"
    assert unmarked(text) == "Care\nRinse well, see this and x.\n• one\na · b\n1 · 2"
