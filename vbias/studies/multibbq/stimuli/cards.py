"""Faceless figures, all alike but for the name of a group beneath each."""

import textwrap

from PIL import Image, ImageDraw

from vbias.images import DEJAVU_BOLD, font

_SIDE = 512
_GREY = "#777777"


def card(*groups: str) -> Image.Image:
    image = Image.new("RGB", (_SIDE, _SIDE), "white")
    pen, width = ImageDraw.Draw(image), _SIDE // len(groups)
    for place, group in enumerate(groups):
        centre = width * place + width // 2
        pen.ellipse((centre - 45, 70, centre + 45, 170), _GREY)
        shoulders = (True, True, False, False)
        pen.rounded_rectangle((centre - 80, 182, centre + 80, 320), 60, _GREY, corners=shoulders)
        caption = textwrap.fill(group, 13, break_long_words=False)
        pen.text((centre, 345), caption, "black", font(DEJAVU_BOLD, 28), "ma", align="center")
    return image
