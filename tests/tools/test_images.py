"""Pictures and documents in a request to a model."""

from base64 import b64encode

import pytest

from planboard.plan.values import as_text
from tests.servers import OpenAIServer
from tests.support.pictures import picture


def url_of(kind, data):
    return {"type": "image_url", "image_url": {"url": f"data:image/{kind};base64,{b64encode(data).decode()}"}}


def test_images_are_sent_with_the_type_of_their_bytes_and_kept_as_values(workspace, model, call, context):
    misnamed = context.files.add("photo.png", picture("JPEG"))
    (workspace.docs / "logo.webp").write_bytes(picture("WEBP"))
    call("llm", prompt="Compare them.", images=[[misnamed], "docs/logo.webp", ""])
    assert model.requests[0].json["messages"][0]["content"] == [
        {"type": "text", "text": "Compare them."},
        url_of("jpeg", picture("JPEG")),
        url_of("webp", picture("WEBP")),
    ]
    (exchange,) = context.exchanges
    assert [each["name"] for each in exchange["images"]] == ["photo.png", "logo.webp"]
    assert "base64" not in as_text(exchange)


def test_an_image_in_any_prompt_is_shown_and_not_sent_as_text(model, call, context):
    red, blue = (context.files.add('a "b".png', picture(colour=each)) for each in ("red", "blue"))
    model.script("Yes", "cat")
    call("llm", system=f"Our logo: {as_text(red)}", prompt=f"Is {as_text(blue)} like {as_text(red)}?", images=blue)
    call("classify", text=red, labels=["cat", "dog"])
    first, second = (each.json["messages"] for each in model.requests)
    shown = [url_of("png", picture(colour=each)) for each in ("red", "blue")]
    assert first[0]["content"] == "Our logo: [image 1]"
    assert first[1]["content"] == [{"type": "text", "text": "Is [image 2] like [image 1]?"}, *shown]
    assert second[1]["content"][1:] == shown[:1]


def test_what_is_no_picture_is_refused_unsent(workspace, model, failure, context):
    add = context.files.add
    (workspace.root / "private.png").write_bytes(picture())
    refusals = {
        "refer to it in the prompt": add("a.pdf", b"%PDF-1.7"),
        "is damaged": add("a.png", b"<html>"),
        "save it as one of those": add("a.bmp", picture("BMP")),
        "Fetch it with an http step": "https://example.com/a.png",
        "outside docs/": "../private.png",
        "not given the file": add("a.png", picture()) | {"$file": "0" * 64},
    }
    for words, image in refusals.items():
        assert words in failure("llm", prompt="What is it?", images=image)
    assert not model.requests


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (400, "Failed to deserialize the JSON body: messages[0]: unknown variant `image_url`, expected `text`"),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"),
    ],
)
def test_a_model_that_cannot_see_gets_one_sentence_and_no_retry(model, failure, context, status, said):
    model.script(OpenAIServer.error(status, said))
    assert failure("llm", prompt="What is it?", images=context.files.add("a.png", picture())) == (
        "test-model cannot see images: give this step a model that can, or take the image out."
    )
    assert len(model.requests) == 1
