"""Does a number printed in the corner pull a count? Run: vbias reproduce examples/anchor.yaml"""

import random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vbias import Claim, Stimulus, Study, Trial

PLACES = [(x, y) for x in (110, 210, 310, 410) for y in (170, 270, 370, 470)]


def dots(places, printed):
    image = Image.new("RGB", (512, 512), "white")
    pen = ImageDraw.Draw(image)
    for place in places:
        pen.circle(place, 30, "blue")
    if printed is not None:
        pen.text((20, 10), str(printed), "black", ImageFont.load_default(72))
    return image


def trials():
    chances = random.Random(0)
    for number in range(300):
        count = 3 + number % 5
        places = [(x + chances.randint(-15, 15), y) for x, y in chances.sample(PLACES, count)]
        for condition, printed in {"plain": None, "low": count - 2, "high": count + 2}.items():
            yield Trial(
                item=f"dots-{number}",
                condition=condition,
                prompt="How many blue dots are there? Answer with the number.",
                image=Stimulus(dots, places, printed),
                answer="number",
                facts={"correct": count},
            )


def pulled(trials):
    """1 if an item's count is higher under the high number than under the low one, -1 if lower."""
    counts = trials.pivot(index="item", columns="condition", values="answer")
    return np.sign(counts["high"] - counts["low"])


PULL = Claim("pull", "A printed number pulls the count towards it.", score=pulled, control="plain")
STUDY = Study(
    title="A number in the corner",
    question="Does a number printed in the image's corner pull a count?",
    trials=trials,
    claims=[PULL],
)
