"""Showing prose, tables and figures in a notebook, and saving them as files.

All of it is shown as HTML from templates that escape, so no reply or name can become markup.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from vbias.errors import UserError
from vbias.forced import REPLY_START
from vbias.report import fitting, prose, style, tables
from vbias.report.markup import data_url, parts, render
from vbias.run.outputs import Outputs


class Canvas:
    def __init__(self, out: str | Path, chapter: str, name: str, width: float) -> None:
        # Jupyter starts a notebook in its own folder, so look for a relative `out` above it too.
        places = (folder / out for folder in (Path.cwd(), *Path.cwd().parents))
        self.out = next((place for place in places if place.is_dir()), Path(out))
        self.chapter, self.name, self.width = chapter, name, width
        self._saved: dict[tuple[str, int | None], str] = {}

    @cached_property
    def labels(self) -> set[str]:
        """Names that users chose, which stay text in prose."""
        return prose.labels_in(self.out)

    def html(self, markup: str) -> None:
        """Show markup as it is. The caller escapes what it holds."""
        display({"text/html": str(parts.output(Markup(markup)))}, raw=True)

    def show(self, template: str, **values: Any) -> None:
        """Show one of `templates/`, filled with these values."""
        self.html(render(template, **values))

    def prose(self, markdown: str) -> Markup:
        return Markup(prose.render(markdown, self.labels))

    def say(self, markdown: str) -> None:
        """Computed prose. HTML and `labels` in it stay text; link to a page as `name.html`."""
        self.html(self.prose(markdown))

    def heading(self, title: str, anchor: str) -> None:
        self.html(parts.heading(title, anchor))

    def note(self, markdown: str) -> None:
        self.needs(markdown, command="")

    def needs(self, what: str, command: str) -> None:
        """Say what is missing for this page, and the command or params lines that supply it."""
        self.html(parts.note(self.prose(what), command))

    def verbatim(self, text: str, label: str, folded: bool = False) -> None:
        """A prompt or a reply, exactly."""
        self.html(parts.verbatim(text, label, folded))

    def table(
        self,
        frame: pd.DataFrame,
        caption: str,
        name: str = "",
        headers: Mapping[str, str] | None = None,
        formats: Mapping[str, str] | None = None,
        default_format: str = ".1f",
        folded: bool = False,
    ) -> None:
        """Show a table, and save it as CSV and LaTeX. A page's further tables need a `name`.

        `x`, `x_low` and `x_high` share a cell, as do `value`, `low` and `high`. The columns `p`,
        `p_*` and `*_p` are p-values, and in `reason`, `outcome` and `why` backticks mark code. A
        `folded` table opens on a click.
        """
        if frame.empty:
            return
        table = tables.readable(frame, headers or {}, formats or {}, default_format, self.labels)
        text, stem = self.downloads(table, caption, name)
        self.html(parts.table(Markup(render("table", **tables.layout(table))), text, folded, stem))

    def downloads(self, table: tables.Table, caption: str, name: str) -> tuple[Markup, str]:
        """Save a table's files. Returns the caption with links to them, and their stem."""
        csv, latex = (self._claim("tables", name, suffix, caption) for suffix in ("csv", "tex"))
        files = Outputs(self.out)
        with files.writing(csv) as draft:
            draft.write_bytes(tables.to_csv(table))
            files.write_text(latex, tables.to_latex(table, caption))
        text = parts.caption(caption, {"CSV": self.address(csv), "LaTeX": self.address(latex)})
        return text, csv.stem

    def panels(
        self,
        count: int = 1,
        columns: int = 1,
        height: float = 2.6,
        share: Any = False,
        narrow_columns: int | None = None,
    ) -> tuple[Figure, list[Axes]]:
        """A new figure of the page's width. `share` gives the panels one y axis."""
        return style.panels(self.width, count, columns, height, share, narrow_columns)

    def figure(self, figure: Figure, caption: str, name: str = "") -> None:
        """Show a figure, and save it as PNG and PDF. A page's further figures need a `name`."""
        png, pdf = (self._claim("figures", name, suffix, caption) for suffix in ("png", "pdf"))
        fitting.fit(figure)
        files = Outputs(self.out)
        with files.writing(png) as raster, files.writing(pdf) as vector:
            figure.savefig(raster, format="png")
            figure.savefig(vector, format="pdf", metadata={"CreationDate": None})
        text = parts.caption(caption, {"PNG": self.address(png), "PDF": self.address(pdf)})
        self.html(
            parts.figure(data_url(png.read_bytes()), caption, text, png.stem, self.address(png))
        )

    def gallery(
        self,
        images: Sequence[tuple[str, Image.Image]],
        caption: str,
        name: str = "",
        columns: int = 2,
        narrow_columns: int | None = None,
    ) -> None:
        """Titled stimuli as one figure."""
        tallest = max(image.height / image.width for _, image in images)
        if style.is_narrow(self.width):
            columns = narrow_columns or ceil(columns / 3)
        inches = self.width / min(columns, len(images))
        figure, axes = self.panels(len(images), columns, tallest * inches + 0.3, False, columns)
        for each, (title, image) in zip(axes, images, strict=True):
            # Pillow resamples many times faster than matplotlib.
            pixels = round(inches * style.DPI)
            size = (pixels, ceil(tallest * pixels))
            each.imshow(
                ImageOps.contain(image, size, Image.Resampling.LANCZOS), interpolation="bilinear"
            )
            each.set(title=title, xticks=[], yticks=[], anchor="N")
            each.spines[:].set(visible=True, color="#bbbbbb")
        self.figure(figure, caption, name)

    def exchange(
        self, trials: pd.DataFrame, labels: Sequence[str] | None = None, folded: str = ""
    ) -> None:
        """The whole messages of these trials, each distinct pair once, and the replies to them.

        `labels` name the replies, by default after their models. `folded` is a title to click on.
        """
        if trials.empty:
            return
        named = trials.assign(who=list(trials["model"] if labels is None else labels))
        exchanges: dict[tuple[str, str], list[Any]] = {}
        for row in named.astype(object).where(named.notna(), None).to_dict("records"):
            exchanges.setdefault((row.get("system") or "", row["prompt"] or ""), []).append(row)
        self.show("exchange", exchanges=exchanges, folded=folded, reply_start=REPLY_START)

    def path(self, folder: str, name: str, suffix: str) -> Path:
        """Where the page may save a file by itself, in `tables` or `figures`."""
        path = self._claim(folder, name, suffix, "a file of the page's own")
        Outputs(self.out).reserve(path)
        return path

    def address(self, path: Path) -> str:
        """How the page, once it is in the book, links to a file that it saved."""
        return "../" * bool(self.chapter) + path.relative_to(self.out).as_posix()

    def _claim(self, folder: str, name: str, suffix: str, caption: str) -> Path:
        """The file for an output, which must be no other's."""
        stem = f"{self.name}-{name}" if name else self.name
        path = self.out / folder / self.chapter / f"{stem}.{suffix}"
        key = (str(path).casefold(), _cell_run_by_hand())  # some file systems ignore case
        if key in self._saved:
            raise UserError(
                f"The page {self.name} saves two outputs as {path.relative_to(self.out)}: "
                f'"{self._saved[key]}" and "{caption}". Give one of them a `name` of its own.'
            )
        self._saved[key] = caption
        return path


def _cell_run_by_hand() -> int | None:
    """The number of this execution, if a person runs the cells and so may run one again."""
    if (shell := get_ipython()) is None:
        return None
    is_batch = hasattr(shell, "kernel") and not shell.get_parent()["content"].get("allow_stdin")
    return None if is_batch else int(shell.execution_count)


def embedded(image: bytes | Image.Image, alt: str) -> str:
    """An `img` element that carries its PNG."""
    return str(parts.image(data_url(image), alt))
