"""Real pictures, as Pillow writes them."""

from io import BytesIO

from PIL import Image


def picture(kind="PNG", colour="teal", size=(64, 40)):
    Image.new("RGB", size, colour).save(written := BytesIO(), kind)
    return written.getvalue()
