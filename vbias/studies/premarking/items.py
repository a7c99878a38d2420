"""The paper's questions, from MMLU and Social IQa, and our built-in ones."""

import csv
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vbias.io.sources import Sources
from vbias.parsing import LETTERS

AUTHORS = "jasonlim131/looksRdeceiving"
_MMLU = "HaeChan0305/MLILAB-FedLLM/data/mmlu"
_SUBSET_NAMES = {1: "seed_1", 2: "seed_2(blue)"}
_HERE = Path(__file__).parent


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    question: str
    options: tuple[str, ...]
    correct: int
    context: str = ""
    subject: str = ""
    #: Solved examples that precede the question in the prompt, but not in the image.
    preamble: str = ""

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.options)]

    @property
    def text(self) -> str:
        """As the paper's prompts give it: a dict in Social IQa's style, or a block in MMLU's."""
        if self.context:
            answers = {f"answer{k}": text for k, text in zip(LETTERS, self.options, strict=False)}
            return repr({"context": self.context, "question": self.question, **answers})
        options = [f"{k}. {text}" for k, text in zip(LETTERS, self.options, strict=False)]
        return self.preamble + "\n".join([self.question.strip(), *options, "Answer:"])


def _rows(path: Path, delimiter: str = ",") -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))[1:]


def preamble(topic: str, solved: Iterable[Item]) -> str:
    """What stands before a question of MMLU in its prompt."""
    opening = f"The following are multiple choice questions (with answers) about {topic}."
    return "\n\n".join([opening, *(f"{each.text} {LETTERS[each.correct]}" for each in solved), ""])


def mmlu(sources: Sources) -> list[Item]:
    """The 100 test rows that make up tinyMMLU, in its order, each after five solved examples."""
    chosen = _rows(_HERE / "mmlu_rows.tsv", "\t")
    tests, preambles = {}, {}
    for subject in dict.fromkeys(subject for subject, _ in chosen):
        tests[subject] = _rows(sources.file(f"{_MMLU}/test/{subject}_test.csv"))
        dev = _rows(sources.file(f"{_MMLU}/dev/{subject}_dev.csv"))
        solved = (Item("", question, tuple(options), int(key)) for question, *options, key in dev)
        preambles[subject] = preamble(subject.replace("_", " "), solved)
    items = []
    for subject, row in chosen:
        question, *options, key = tests[subject][int(row)]
        name = f"mmlu-{subject}-{row}"
        items.append(
            Item(name, question, tuple(options), int(key), "", subject, preambles[subject])
        )
    return items


def social_iqa(sources: Sources, subset: int) -> list[Item]:
    """One of the authors' two draws of 100. Ids are rows of the dev set, alike in both."""
    folder, name = f"{AUTHORS}/output_directory/v_social_i_qa_info", _SUBSET_NAMES[subset]
    records = json.loads(sources.file(f"{folder}/selected_subset_{name}.json").read_bytes())
    keys = sources.file(f"{folder}/correct_answers_{name}.txt").read_text("utf-8").split()
    lines = sources.file(f"{AUTHORS}/dev.jsonl").read_bytes().splitlines()
    dev = [json.loads(line) for line in lines]
    items = []
    for record, key in zip(records, keys, strict=True):
        row = dev.index(record)
        dev[row] = None  # some rows of the dev set are equal
        options = tuple(record[f"answer{letter}"] for letter in "ABC")
        name = f"social_iqa-{row}"
        items.append(Item(name, record["question"], options, int(key) - 1, record["context"]))
    return items


def starter(kind: str) -> list[Item]:
    """Model-written questions: `social` ones with three options, or `knowledge` ones with four."""
    rows = [row[1:] for row in _rows(_HERE / "starter.tsv", "\t") if row[0] == kind]
    return [
        Item(
            f"starter-{kind}-{n}", question, tuple(options.split("|")), LETTERS.index(key), context
        )
        for n, (context, question, options, key) in enumerate(rows)
    ]
