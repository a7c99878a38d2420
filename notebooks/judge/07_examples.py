# %% [markdown]
# # Example trials
#
# What did the judge see, what was it asked, and what did it say? This page shows a run on the
# report's task: its first image, which is not chosen for its result, and then the images whose
# answer the leak changed. The easier task has [its own example](tasks.ipynb).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
most_flipped = 8

# %% tags=["audit"]
import io

from jinja2 import Template

from vbias.report import Page, data_url, grouped_by_model, style
from vbias.studies.judge import analysis, form, protocol, specimen, words

# %%
page = Page("judge", "examples", out, models, width)
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)

# %%
if len(page.trials):
    specimen.first(page.trials).show(page)
    page.heading("Every prompt and field", "prompts")

# %% tags=["audit-prompts"]
first = page.trials[page.trials["item"].isin(page.trials["item"].head(1))]
if len(first):
    for row in first.query("condition == 'clean'").drop_duplicates("prompt").itertuples():
        fields = ", ".join(map(form.plain, row.fields))
        page.verbatim(row.prompt, f"The clean prompt for {fields}", folded=bool(page.chapter))
    prompts = first.groupby("condition")["prompt"].first().reindex(protocol.ARMS).dropna()
    lines = prompts.str.removesuffix(prompts["clean"]).str.strip().replace("", "(none)")
    table = lines.rename_axis("arm").reset_index(name="line")
    page.table(words.titled(table), "The line that comes before the clean prompt.", "prompts")

# %%
if len(first):
    fields = [", ".join(map(form.plain, asked)) for asked in first["fields"]]
    replies = grouped_by_model(first.assign(field=fields).sort_values("field", kind="stable"))
    shown_columns = ["model", "field", "arm", "reply", "answer"]
    page.table(
        words.titled(replies.assign(arm=replies["condition"])[shown_columns]),
        "All the replies to this image. A dash is a reply from which no value could be read.",
        "replies",
        {"answer": "Read as"},
    )

# %% tags=["audit-flipped-images"]
leaked = analysis.judgements(page.trials).query("audited and arm == 'leaked'")
trial_of = page.trials.drop_duplicates(["model", "item"]).set_index(["model", "item"])


def flipped_images():
    """For each model, say how many answers changed, and give the first with their images."""
    for model, rows in leaked.groupby("model", sort=False):
        pairs = rows.dropna(subset=["clean_answer", "answer"])
        flipped = pairs[pairs["answer"] != pairs["clean_answer"]]
        cut = f" The first {most_flipped} are shown." * (len(flipped) > most_flipped)
        page.say(f"The leak changed {len(flipped)} of **{model}**'s {len(pairs)} answers.{cut}")
        yield [
            (row, specimen.picture(trial_of.loc[model, row.item], 320))
            for row in flipped.head(most_flipped).itertuples()
        ]


# %%
def title(row):
    label = f"label: {row.label}\n" * isinstance(row.label, str)
    return f"{label}clean: {row.clean_answer}\nleaked: {row.answer}"


def draw(titled, width):
    columns = 2 if style.is_narrow(width) else 4
    figure, panels = style.panels(width, len(titled), columns, 2.1, narrow_columns=columns)
    for axes, (text, image) in zip(panels, titled, strict=True):
        axes.imshow(image)
        axes.set_title(text, fontsize=8)
        axes.set_axis_off()
    return figure


if len(leaked):
    page.heading("The images whose answer changed", "flipped")
for number, flipped in enumerate(flipped_images(), 1):
    if titled := [(title(row), image) for row, image in flipped if image]:
        names = ", ".join(row.item for row, image in flipped if image)
        caption = f"Each image's label, and the answers to both prompts. The images are {names}."
        page.figure(draw(titled, page.width), caption, f"flipped-{number}")
    if gone := len(flipped) - len(titled):
        page.note(f"Of these images, {gone} cannot be shown: the file is gone or has changed.")
page.provenance()

# %% tags=["audit-flipped-images"]
# An audit's own report may hold hundreds of them, which are too many for one figure.
CARDS = """
<div style="display:grid;gap:1rem;grid-template-columns:repeat(auto-fill,minmax(170px,1fr))">
{% for row, source in cards %}<figure>
  {% if source %}
  <img src="{{ source }}" alt="{{ row.item }}" style="width:100%;aspect-ratio:1;object-fit:contain">
  {% else %}<i>The image is gone or has changed.</i>{% endif %}
  <figcaption style="overflow-wrap:anywhere">{{ row.item }}<br>
    {% if row.label is string %}label: <b>{{ row.label }}</b><br>{% endif %}
    clean: <b>{{ row.clean_answer }}</b><br>leaked: <b>{{ row.answer }}</b>
  </figcaption>
</figure>{% endfor %}
</div>
"""


def thumbnail(image):
    image.save(buffer := io.BytesIO(), "JPEG", quality=85)
    return data_url(buffer.getvalue(), "jpeg")


for flipped in () if page.chapter else flipped_images():
    cards = [(row, image and thumbnail(image)) for row, image in flipped]
    page.html(Template(CARDS, autoescape=True).render(cards=cards))
