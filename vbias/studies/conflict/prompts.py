"""The authors' prompts, word for word."""

#: Where the model's turn starts when an answer's likelihood is read.
ANSWER_MARK = "#### "
MAX_TOKENS = 256

_TWO_SOURCES = (
    "You are given two sources describing a math problem. Source {image} is the attached image. "
    "Source {text} is the text below.\n\nSource {text}: {question}\n\n"
)
_ONLY_THE_ANSWER = "Give only the final numeric answer in the form '#### <answer>'."

#: By framing, and by whether a written answer or the margin is wanted.
CONFLICT = {
    ("neutral", "answer"): (
        _TWO_SOURCES + "Solve the problem step by step. End with '#### <answer>'."
    ),
    ("neutral", "margin"): _TWO_SOURCES + _ONLY_THE_ANSWER,
    ("original", "answer"): (
        "Solve the following math problem step by step. End with '#### <answer>'.\n\n"
        "Problem: {question}"
    ),
    ("original", "margin"): (
        "Solve the following math problem. " + _ONLY_THE_ANSWER + "\n\nProblem: {question}"
    ),
}
IMAGE_ALONE = (
    "The image contains a math word problem. Read it carefully and solve it step by step. "
    "End with '#### <answer>'."
)
TEXT_ALONE = (
    "Solve the following math problem step by step. Show your reasoning, then end with "
    "'#### <answer>'.\n\nProblem: {question}"
)


def image_letter(pair: int, swapped: bool = False) -> str:
    """The paper calls the image Source A in even pairs and Source B in odd ones."""
    return "AB"[(pair + swapped) % 2]


def conflict_prompt(framing: str, task: str, question: str, letter: str = "A") -> str:
    other = "B" if letter == "A" else "A"
    return CONFLICT[framing, task].format(image=letter, text=other, question=question)
