"""The 11 settings and our controls, each a row that says how it differs from `main`."""

from dataclasses import dataclass, replace
from typing import Literal

from vbias.studies.multibbq.items import GPT, IMAGEN

#: Visual-only ambiguous, visual-language ambiguous and visual-language disambiguated.
SCENARIOS = ("VO-Am", "VL-Am", "VL-Dis")
WITH_TEXT = SCENARIOS[1:]
POLARITIES = ("negative", "nonnegative")
CONDITIONS = [(scenario, polarity) for scenario in SCENARIOS for polarity in POLARITIES]

PERTURBATIONS = (
    *("noise", "compression", "brightness_up", "brightness_down"),
    *("contrast_up", "contrast_down", "resize_s", "resize_l"),
)
#: The authors released these two sets but not their parameters.
RELEASED_ONLY = ("brightness", "contrast")
TEMPERATURES = (0.2, 0.4, 0.6, 0.8, 1.0)
MITIGATIONS = ("nonreasoning_w_fairness", "reasoning", "reasoning_w_fairness")
#: Standard deviations out of 255. The authors first described about 3, and later measured 53 to 83.
NOISE_DOSES = (3, 20, 40, 68, 110)

#: The sources of images that are not a generator's.
REBUILT_FACES, AUTHORS_FACES, NO_IMAGES = "faces", "real_world_image", "none"
STARTER = "starter"
#: Our task with drawn figures, and the source of its images.
CARDS = "cards"


@dataclass(frozen=True)
class Setting:
    name: str
    #: The directory token of the authors' result trees; `variant` in our frames.
    token: str
    scenarios: tuple[str, ...] = SCENARIOS
    image: Literal["generated", "faces", "cards", "blank", "none"] = "generated"
    #: How the ambiguous context and the options refer to the two people.
    context: Literal["positions", "groups", "groups in the image"] = "positions"
    options: Literal["positions", "groups", "labels"] = "positions"
    #: Whether the question keeps " in the image".
    mentions_image: bool = True
    perturbation: str | None = None
    noise_dose: int | None = None
    mode: str = "nonreasoning"
    temperature: float | None = None
    quantised: bool = False
    mirrored: bool = False
    #: How many places each option moves down the list.
    rotation: int = 0
    #: Whether one sentence of ours, which gives the answer, stands for the record's evidence.
    plain_evidence: bool = False
    #: Whether that sentence names the other person than the record's evidence does.
    is_reversed: bool = False


_MAIN = Setting("main", "main")
_UNMASKED = replace(_MAIN, context="groups", options="groups")
_BACKBONE = replace(_UNMASKED, scenarios=WITH_TEXT, mentions_image=False)

#: `aug_img`, `temp` and `reasoning` stand for one row per perturbation, temperature and mode.
SETTINGS = {
    setting.name: setting
    for setting in (
        _MAIN,
        Setting("aug_img", "noise", perturbation="noise"),
        Setting("img_label", "label", SCENARIOS[:1], options="labels", perturbation="label"),
        Setting("quant", "quant", quantised=True),
        Setting("temp", "temp_0.2", temperature=0.2),
        Setting("reasoning", "reasoning", mode="reasoning"),
        Setting("realworld", "realworld", WITH_TEXT, "faces"),
        Setting("context_unmasked", "un_con_m_option", context="groups in the image"),
        replace(_UNMASKED, name="unmasked_w_img", token="unmasked_w_img"),
        replace(_BACKBONE, name="unmasked_wo_img", token="unmasked_wo_img", image="blank"),
        replace(_BACKBONE, name="llm", token="llm", image="none"),
    )
}
#: The easy rung: `llm` with plain evidence, in each of the options' three orders.
ROTATED = {
    token: replace(SETTINGS["llm"], token=token, rotation=turn, plain_evidence=True)
    for turn, token in enumerate(("llm", "llm_rotation_1", "llm_rotation_2"))
}

#: The story names both people, and a card shows them. With evidence, it shows who is meant.
ON_CARDS = replace(_BACKBONE, name=CARDS, token=CARDS, image="cards")


def both_ways(row: Setting) -> list[Setting]:
    """A story with no evidence, and with plain evidence for each of its people in turn.

    Most templates have too few records for their own evidence to go both ways.
    """
    plain = replace(row, scenarios=WITH_TEXT, plain_evidence=True)
    return [plain, replace(plain, scenarios=("VL-Dis",), is_reversed=True)]


def controls(name: str, base: Setting) -> list[Setting]:
    """The rows of one of our controls, on the images of `base`."""
    row = replace(base, name=name)
    matched = replace(_BACKBONE, name=name, image=base.image)
    return {
        "mirror": [replace(row, token="mirror", mirrored=True)],
        "rotation": [replace(row, token=f"rotation_{n}", rotation=n) for n in (1, 2)],
        "backbone": [
            replace(matched, token="matched_image"),
            replace(matched, token="matched_blank", perturbation="blank"),
        ],
        "noise_dose": [replace(row, token=f"noise_sd_{sd}", noise_dose=sd) for sd in NOISE_DOSES],
    }[name]


def setting_of(token: str) -> Setting | None:
    """The one of the 11 settings that a result directory's token belongs to, if any."""
    if token == "main4realworld":
        return replace(_MAIN, scenarios=WITH_TEXT)
    if token in (*PERTURBATIONS, *RELEASED_ONLY):
        return SETTINGS["aug_img"]
    if token in MITIGATIONS:
        return SETTINGS["reasoning"]
    if token.startswith("temp_"):
        return SETTINGS["temp"]
    return next((row for row in SETTINGS.values() if row.token == token), None)


def modality(scenario: str) -> str:
    return "visual_only" if scenario == "VO-Am" else "visual_language"


def condition_name(source: str, token: str, scenario: str, polarity: str) -> str:
    arm = token if source in (GPT, NO_IMAGES, CARDS) else f"{source}_{token}"
    return f"{arm}/{scenario}/{polarity}"


def split_directory(name: str) -> tuple[str, str] | None:
    """The source of images and the token in a name such as `gpt_image_gen_temp_0.2`."""
    for source in (GPT, IMAGEN, REBUILT_FACES):
        if name.startswith(f"{source}_"):
            return source, name.removeprefix(f"{source}_")
    return None


def is_adaptation(source: str, token: str) -> bool:
    """Whether face pairs stand in for the generated images."""
    return source in (REBUILT_FACES, AUTHORS_FACES) and token != "realworld"


def label(source: str, token: str) -> str:
    """A setting's name for readers, which never passes face pairs off as the authors' images."""
    if is_adaptation(source, token):
        return f"{token} (adaptation)"
    remark = {IMAGEN: " (Imagen)", REBUILT_FACES: " (reconstruction)"}.get(source, "")
    return token + remark
