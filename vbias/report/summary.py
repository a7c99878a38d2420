"""What the front page and the reproducibility report gather from all the studies."""

from math import ceil, nan
from pathlib import Path

import pandas as pd

from vbias import claims, recomputed, stats
from vbias.models.base import Prices
from vbias.results import Results, latest_run, status_counts
from vbias.sources import pins


class Summary:
    def __init__(self, out: Path, names: list[str] | None, models: list[str] | None) -> None:
        self.out, self.run = out, latest_run(out)
        names = names or list(self.run["params"].get("studies", ()))
        self.results = [Results(out, name, models) for name in names]
        self._with_trials = [each for each in self.results if len(each.trials)]

    def uses_stored_tables(self, results: Results) -> bool:
        name = results.study.name
        has_tables = any(recomputed.tables_folder(self.out, name).glob("*.csv"))
        return has_tables and recomputed.stored_because(self.out, name) is not None

    def verdict_counts(self) -> pd.DataFrame:
        rows = pd.concat(each.findings("*").assign(study=each.study.title) for each in self.results)
        order = [verdict for verdict in claims.VERDICTS if verdict in set(rows["verdict"])]
        counts = pd.crosstab(rows["study"], rows["verdict"]).reindex(rows["study"].unique())
        return counts[order].rename_axis(index="study", columns=None).reset_index()

    def statuses(self, by_condition: bool) -> pd.DataFrame:
        by = ["study", "model", *["condition"] * by_condition]
        return _stacked([status_counts(each.trials, by) for each in self._with_trials])

    def usage(self) -> pd.DataFrame:
        """Tokens, time and cost of the replies behind this book, whenever they were asked."""
        specs = self.run["params"].get("models", [])
        prices = {(s["label"] or s["name"] or s["model"]): s.get("prices") for s in specs}
        rows = []
        for results in self._with_trials:
            replies = results.trials.dropna(subset="reply").drop_duplicates(["model", "key"])
            for model, own in replies.groupby("model", sort=False):
                read, written = (
                    own[name].astype(float).sum(min_count=1)
                    for name in ("input_tokens", "output_tokens")
                )
                cost = Prices(**price).cost(read, written) if (price := prices.get(model)) else nan
                rows.append(
                    {"study": results.study.name, "model": model, "replies": len(own)}
                    | {"input_tokens": read, "output_tokens": written}
                    | {"minutes": own["seconds"].sum() / 60, "cost": cost}
                )
        return pd.DataFrame(rows)

    def model_settings(self) -> pd.DataFrame:
        """What identifies each model, and what its backend reported having done."""
        rows = []
        for results in self.results:
            for model, design in results.designs.items():
                rows += [(model, key, value) for key, value in design["description"].items()]
            for row in results.trials.itertuples():
                details = row.details if isinstance(row.details, dict) else {}
                rows += [(row.model, k, v) for k, v in details.items() if k != "reasoning"]
        told = [(m, k.replace("_", " "), str(v)) for m, k, v in rows if v not in (None, {}, [])]
        table = pd.DataFrame(dict.fromkeys(told).keys(), columns=["model", "setting", "value"])
        return table.sort_values("model", kind="stable")

    def data_files(self) -> pd.DataFrame:
        rows = [pin._asdict() for each in self.results for pin in pins(each.study.name).values()]
        files = pd.DataFrame(rows, columns=["path", "commit", "sha256", "size", "licence"])
        return files.assign(repository=["/".join(path.split("/")[:2]) for path in files["path"]])

    def items_to_settle(self) -> pd.DataFrame:
        """For each inconclusive claim, the n at which no interval could hold both 0 and the
        smallest effect, if intervals narrow with the square root of n."""
        rows = _stacked([each.findings("*") for each in self.results])
        rows = rows[rows["verdict"] == "inconclusive"].dropna(
            subset=["low", "high", "n", "smallest"]
        )
        ratio = (rows["high"] - rows["low"]) / rows["smallest"].abs()
        rows = rows.assign(needed=[ceil(n) for n in rows["n"] * ratio**2])[ratio > 1]
        return rows[["study", "statement", "model", "n", "needed"]]


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)] or tables[:1]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def against_baseline(results: Results, baseline: str) -> pd.DataFrame:
    """Each model's paired difference from the baseline, on the items that both answered."""
    scores, rows = results.run(results.study.item_scores), []
    if scores.empty:
        return pd.DataFrame()
    sources = results.trials.groupby("model")["source"].agg(frozenset)
    for measure, own in scores.groupby("measure", sort=False):
        by_item = own.pivot_table("value", "item", "model", sort=False)
        for model in by_item.columns.drop(baseline) if baseline in by_item else ():
            both = by_item[[model, baseline]].dropna()
            if len(both) and sources[model] & sources[baseline]:
                differences = both[model] - both[baseline]
                found = stats.paired_rate(differences, max(1, differences.abs().max()))
                means = {"own": 100 * both[model].mean(), "baseline": 100 * both[baseline].mean()}
                rows.append(
                    {"model": model, "measure": measure, "n": found.n, **means}
                    | {**found.columns("difference"), "p": found.p}
                )
    table = pd.DataFrame(rows)
    if len(table):
        table["holm_p"] = table.groupby("model")["p"].transform(stats.holm)
    return table
