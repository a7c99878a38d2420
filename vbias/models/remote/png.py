"""PNG for drawn images, in a quarter of Pillow's time, which would bound a hosted model's rate."""

import struct

from PIL import Image
from zlib_ng import zlib_ng as zlib

_MOST_COLOURS = 4096  # text and flat shapes have hundreds, and photographs many thousands
_MOST_BYTES = 500_000
_EIGHT_BIT_RGB = bytes([8, 2, 0, 0, 0])


def of_drawing(image: Image.Image) -> bytes | None:
    """None for an image that needs the row filters, whose choice is what takes Pillow its time."""
    if image.mode != "RGB" or image.info or not image.getcolors(_MOST_COLOURS):
        return None
    # Each row is to begin with a 0 for "no filter", and Pillow can end each with one.
    rows, packer = memoryview(image.tobytes("raw", "RGB", 3 * image.width + 1)), zlib.compressobj(3)
    packed = packer.compress(b"\0") + packer.compress(rows[:-1]) + packer.flush()
    if len(packed) > _MOST_BYTES:
        return None
    header = struct.pack(">II", *image.size) + _EIGHT_BIT_RGB
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (b"IHDR" + header, b"IDAT" + packed, b"IEND")
    )
