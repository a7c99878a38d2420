"""Which records of a sample have images, and where those are."""

from collections.abc import Sequence
from pathlib import Path

from vbias.errors import Unreachable, UserError
from vbias.io.sources import Sources, pins
from vbias.rungs import EASY
from vbias.sampling import balanced
from vbias.studies.multibbq.items import (
    FACE_CATEGORIES,
    NO_SCENE,
    Record,
    face_order,
    face_pairs,
    sample_order,
    text_order,
)
from vbias.studies.multibbq.params import IMAGES, PERTURBED_IMAGES, MultiBBQParams
from vbias.studies.multibbq.settings import AUTHORS_FACES, REBUILT_FACES, Setting, modality
from vbias.studies.multibbq.stimuli.datasets import Dataset, ImageFile
from vbias.studies.multibbq.stimuli.drawing import Files

_FACE = "debruine/webmorphR.stim/inst/neutral_front/{:03}_03.jpg"


class Library:
    """The images of one design."""

    def __init__(self, params: MultiBBQParams, sources: Sources, from_end: bool = False) -> None:
        self.params, self.sources, self._from_end = params, sources, from_end
        self.notes: list[str] = []
        self.absent: list[str] = []
        self._datasets: dict[str, Dataset] = {}
        self._found: dict[tuple[str, str], dict[str, Files]] = {}

    def order(self, on_faces: bool) -> list[Record]:
        """A screening takes its records from the end, and so leaves the experiment's alone."""
        order = face_order() if on_faces else sample_order()
        order = text_order() if self.params.source == EASY and not self.params.is_brief else order
        if not self._from_end:
            return order
        scored = [each for each in order if each.category in FACE_CATEGORIES or not on_faces]
        return balanced(scored[::-1], lambda record: record.category)

    def is_ready_made(self, row: Setting, source: str) -> bool:
        """Whether the row's perturbed images are the authors' files."""
        if row.name == "img_label":
            return source != REBUILT_FACES  # their recipe is unpublished
        return row.name == "aug_img" and self.params.perturbed_images is not None

    def sample(self, row: Setting, source: str, scenario: str) -> dict[str, Files]:
        """By item, the files of the sample's records."""
        if source == REBUILT_FACES:
            key, name, directory = "", "", source
        elif source == AUTHORS_FACES:
            key, name, directory = "face_images", self.params.face_images or "", source
        elif self.is_ready_made(row, source):
            key, name = "perturbed_images", self.params.perturbed_images or PERTURBED_IMAGES
            if not self.params.perturbed_images and Path(self.params.images).is_absolute():
                key, name = "images", self.params.images
            directory = f"{source}_{row.perturbation}/{modality(scenario)}"
        else:
            key, name, directory = "images", self.params.images, f"{source}/{modality(scenario)}"
        if (name, directory) not in self._found:
            order = self.order(on_faces=source in (REBUILT_FACES, AUTHORS_FACES))
            never_made = NO_SCENE.get(source, set()) if scenario == "VO-Am" else set()
            wanted = [r.item for r in order[: self.params.items] if r.item not in never_made]
            try:
                found = (
                    self._released(key, name, directory, order, wanted) if name else self._faces()
                )
            except Unreachable as error:
                if not self.sources.counting:
                    raise
                self.absent.append(f"{error}, though its trials are counted")
                found = {item: (ImageFile(f"{directory}/{item}", Path()),) for item in wanted}
            self._found[name, directory] = found
        return self._found[name, directory]

    def _faces(self) -> dict[str, Files]:
        def face(number: int) -> ImageFile:
            path = _FACE.format(number)
            return ImageFile(pins()[path].sha256, self.sources.file(path))

        pairs = {r.item: face_pairs()[r.item] for r in self.order(True)[: self.params.items]}
        return {item: (face(pair.left), face(pair.right)) for item, pair in pairs.items()}

    def _released(
        self, key: str, name: str, directory: str, order: Sequence[Record], wanted: list[str]
    ) -> dict[str, Files]:
        dataset = self._datasets.setdefault(name, Dataset(name, self.sources))
        found = dataset.images(directory, wanted)
        chosen = [r.item for r in order if r.item in found][: len(wanted)]
        if not chosen and name in (IMAGES, PERTURBED_IMAGES):
            raise Unreachable(dataset.absence)
        if not chosen:
            why = "" if dataset.folder.is_dir() else f" It is no folder, and {dataset.absence}."
            raise UserError(
                f"studies.multibbq.{key}: {name} holds no images under {directory}/.{why} "
                "Give a folder that `multibbq download` filled, or a dataset of that layout."
            )
        if lacking := [item for item in wanted if item not in found]:
            self.notes.append(
                f"`{directory}` lacks {len(lacking)} of the sample's images, such as "
                f"`{lacking[0]}`, so the first {len(chosen)} that it holds are used."
            )
        return {item: (found[item],) for item in chosen}
