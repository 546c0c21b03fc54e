"""Figures that know no study: each goes from tables to a Figure.

`results` has one row per variant and seed, as for `compare`. `metrics` is a column, a list of
columns, or a mapping from columns to labels, and each gets a panel. A column `published_METRIC`
adds the source's value. Every seed is drawn, and the axes hold every interval whole.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, pairwise
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator, MultipleLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from chesseval.errors import ChessevalError
from chesseval.report.pages.marks import BAR, MEAN, PUBLISHED, SEED, draw_estimates, ends_of
from chesseval.stats.bounds import is_bound, open_ends
from chesseval.stats.units import is_elo, is_share
from chesseval.stats.variants import variant_means

WIDTH = 9.0  # inches
Metrics = str | Iterable[str] | Mapping[str, str]
Curves = str | tuple[str, ...]  # the columns of one panel

_FAINT = {"color": SEED["color"], "alpha": 0.25, "linewidth": 1}
_ASIDE = 0.25  # of a row: seeds are drawn clear of their mean
_DASHES = ("-", ":", "--", "-.")


def learning_curves(
    curves: pd.DataFrame,
    metrics: str | Iterable[Curves] | Mapping[Curves, str] | None = None,
    *,
    x: str = "epoch",
    label: str | None = None,
) -> Figure:
    """One line per variant and seed. A tuple of columns shares a panel: solid, dotted, dashed.

    By default there is a panel for each loss and accuracy, with `training_` ones dotted.
    """
    panels = _labels(_curves_in(curves) if metrics is None else metrics, curves, x)
    figure, colours = _figure(3.4), _colours(curves["variant"])
    keys = {name: {"color": colour, "linestyle": "-"} for name, colour in colours.items()}
    for axes, (panel, title) in zip(_panels(figure, len(panels)), panels.items(), strict=True):
        columns = [panel] if isinstance(panel, str) else panel
        for column, dashes in zip(columns, cycle(_DASHES)):
            style: dict[str, Any] = {"linestyle": dashes, "linewidth": 1.2}
            style["marker"] = "." if dashes == "-" else ""
            for name, rows in curves.sort_values(x).groupby("variant"):
                for _, run in rows.dropna(subset=column).groupby("seed", dropna=False):
                    axes.plot(run[x], run[column], color=colours[name], **style)
                if f"published_{column}" in rows:
                    theirs: dict[str, Any] = PUBLISHED | {"color": colours[name]}
                    axes.plot(rows[x], rows[f"published_{column}"], **theirs)
            if dashes != "-":
                part = "training" if column.startswith("training_") else _label(column).lower()
                keys[f"({part})"] = style | {"color": "0.3"}
            keys |= _published_key(curves, [column], color="0.3")
        _name(axes.yaxis, columns[0], title)
        axes.set_xlabel(label or _label(x))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        if (curves[x] >= 10_000).any():
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return with_key(figure, keys, beside=True)


def side_by_side(
    results: pd.DataFrame,
    metrics: Metrics = "elo",
    *,
    variants: Sequence[str] | None = None,
    **options: Any,
) -> Figure:
    """One row per variant. `options` are those of `variant_means`, such as `alpha`.

    `variants` chooses and orders the rows, while the variance is still pooled over all `results`.
    """
    labels, names = _labels(metrics, results), _chosen(results, variants)
    figure, places = _figure(1.3 + 0.33 * len(names)), {name: n for n, name in enumerate(names)}
    seeds, drawn = results[results["variant"].isin(names)], []
    for axes, metric in zip(_panels(figure, len(labels), sharey=True), labels, strict=True):
        means = _means(results, metric, **options)
        drawn.append(means := means[means["variant"].isin(names)])
        _draw_seeds(axes, seeds["variant"].map(places) + _ASIDE, seeds, means, metric, rows=True)
        _draw_means(axes, means["variant"].map(places), means, metric, rows=True)
        _name(axes.xaxis, metric, labels[metric])
        _name_rows(axes, names)
    keys = _keys(drawn, options.get("alpha", 0.05)) | _published_key(seeds, labels)
    return with_key(figure, keys)


def along(
    results: pd.DataFrame,
    setting: str,
    metrics: Metrics = "elo",
    *,
    label: str | None = None,
    variants: Sequence[str] | None = None,
    **options: Any,
) -> Figure:
    """Against the numbers in the column `setting`. Otherwise as `side_by_side`.

    Variants that were measured at several values, such as node limits, get a line each.
    """
    labels = _labels(metrics, results, setting)
    shown = results[results["variant"].isin(_chosen(results, variants))].dropna(subset=setting)
    if len(shown) and not pd.api.types.is_numeric_dtype(shown[setting].infer_objects()):
        raise ChessevalError(f"{setting!r} is not a number. Use side_by_side.")
    places = shown[["variant", setting]].drop_duplicates()
    colours = _colours(shown["variant"]) if places["variant"].duplicated().any() else {}
    figure = _figure(3.5, WIDTH if len(labels) > 1 else 0.75 * WIDTH)
    aside = ScaledTranslation(0.08, 0, figure.dpi_scale_trans)  # in inches, clear of the mean
    drawn = []
    for axes, metric in zip(_panels(figure, len(labels)), labels, strict=True):
        _tick_each(axes, sorted(places[setting].astype(float).unique()))
        if colours:
            by_value = results.groupby(setting)
            means = pd.concat(
                _means(rows, metric, **options).assign(**{setting: at}) for at, rows in by_value
            )
        else:
            means = _means(results, metric, **options)
        drawn.append(means := means.merge(places))
        for name, own in means.sort_values(setting).groupby("variant"):
            colour = {"color": colours[name]} if colours else {}
            seeds = shown[shown["variant"] == name]
            moved = axes.transData + aside
            _draw_seeds(axes, seeds[setting], seeds, own, metric, False, colour, transform=moved)
            _draw_means(axes, own[setting], own, metric, False, colour)
            axes.plot(own[setting], own[metric].mask(is_bound(own, metric)), lw=1, **colour)
        axes.set_xlabel(label or _label(setting))
        _name(axes.yaxis, metric, labels[metric])
    keys = _keys(drawn, options.get("alpha", 0.05)) | _published_key(shown, labels)
    keys |= {name: {"color": colour, "linestyle": "-"} for name, colour in colours.items()}
    return with_key(figure, keys)


def forest(
    comparisons: pd.DataFrame, results: pd.DataFrame | None = None, *, label: str | None = None
) -> Figure:
    """A table from `compare_pairs`, with a panel for each metric in it.

    With `results`, each seed of `first` is drawn too, minus the mean of `second`.
    """
    seconds = comparisons["second"].astype("str")
    shared = seconds.iloc[0] if seconds.nunique(dropna=False) == 1 else None
    names = comparisons["first"].astype("str")
    if shared is None:
        names = (names + " − " + seconds).fillna(names)
    places = {name: n for n, name in enumerate(names.unique())}
    by_metric = comparisons.assign(place=names.map(places)).groupby("metric", sort=False)
    figure = _figure(1.4 + 0.3 * len(places), WIDTH if len(by_metric) > 1 else 0.8 * WIDTH)
    panels = _panels(figure, len(by_metric), sharey=True)
    for axes, (metric, rows) in zip(panels, by_metric, strict=True):
        axes.axvline(0, color="0.3", linewidth=0.8)
        for row in rows.itertuples() if results is not None else ():
            gains = _gains(results, row.first, row.second, metric)
            draw_estimates(axes, [row.place + _ASIDE] * len(gains), gains, SEED, rows=True)
        _draw_means(axes, rows["place"], rows, "difference", rows=True)
        title = f"Difference in {metric.replace('_', ' ')}".replace(" elo", " Elo")
        title += f" from {shared}" if isinstance(shared, str) else ""
        _name(axes.xaxis, metric, label or title)
        _tick_both_signs(axes)
        _name_rows(axes, list(places))
    keys = _keys([comparisons], 1 - comparisons["level"].min()) if len(comparisons) else {}
    if results is None:
        keys.pop("one seed", None)
    return with_key(figure, keys | _published_key(comparisons, ["difference"]))


def against_elo(
    results: pd.DataFrame, metrics: Metrics, *, label: str | None = None, by: str | None = None
) -> Figure:
    """Each network's `elo`, with its interval, against other columns. `label` is that of `elo`.

    `by` names a column whose values each get a colour.
    """
    labels, figure = _labels(metrics, results, "elo", *filter(None, [by])), _figure(3.9)
    groups = [("one network, with its interval", results, SEED["color"])]
    if by:
        groups = [(n, results[results[by] == n], c) for n, c in _colours(results[by]).items()]
    keys = {name: SEED | {"color": colour} for name, _, colour in groups}
    small: dict[str, Any] = PUBLISHED | {"markersize": 4}
    panels = _panels(figure, len(labels), sharey=True)
    for axes, metric in zip(panels, labels, strict=True):
        for name, rows, colour in groups:
            ratings, bar = ends_of(open_ends(rows), "elo"), _FAINT | {"color": colour}
            draw_estimates(axes, rows[metric], ratings, keys[name], rows=False, bar=bar)
        theirs = results.reindex(columns=[f"published_{metric}", "published_elo"]).dropna()
        axes.plot(*theirs.drop_duplicates().to_numpy(float).T, **small)
        keys |= _published_key(theirs, [metric])
        _name(axes.xaxis, metric, labels[metric])
        axes.locator_params(axis="x", nbins=5 if len(labels) < 4 else 3)
        panels[0].set_ylabel(label or _label("elo"))
    return with_key(figure, keys)


def intervals(
    table: pd.DataFrame, metrics: Metrics = "elo", *, by: str = "player", sharex: bool = False
) -> Figure:
    """Rows that have their own `METRIC_low` and `METRIC_high`, such as the opponents' ratings."""
    labels, figure = _labels(metrics, table, by), _figure(1.2 + 0.33 * len(table))
    panels = _panels(figure, len(labels), sharex=sharex, sharey=True)
    for axes, metric in zip(panels, labels, strict=True):
        _draw_means(axes, range(len(table)), open_ends(table), metric, rows=True)
        _name(axes.xaxis, metric, labels[metric])
        _name_rows(axes, list(table[by]))
    return with_key(figure, _published_key(table, labels))


def name_squares(axes: Axes) -> None:
    """Gives a board of 8 by 8 unit squares its coordinates."""
    axes.set(xlim=(0, 8), ylim=(0, 8), aspect=1)
    axes.grid(False)
    axes.tick_params(length=0, pad=2)
    for axis, names in ((axes.xaxis, "abcdefgh"), (axes.yaxis, "12345678")):
        axis.set_ticks([place + 0.5 for place in range(8)], names)


def with_key(figure: Figure, keys: Mapping[str, Any], *, beside: bool = False) -> Figure:
    """Adds a legend, outside the panels. `keys` are the styles of lines by their labels."""
    lines = [Line2D([], [], label=name, **{"linewidth": 1} | style) for name, style in keys.items()]
    if lines and beside:
        figure.legend(handles=lines, loc="outside right upper", ncols=1 + len(lines) // 16)
    elif lines:
        figure.legend(handles=lines, loc="outside upper center", ncols=min(len(lines), 3))
    return figure


def _curves_in(curves: pd.DataFrame) -> dict[Curves, str]:
    panels: dict[Curves, str] = {}
    for measure in ("loss", "accuracy", "share", "mae"):
        columns = [name for name in curves if name.endswith(measure) and "published_" not in name]
        training = [name for name in columns if name.startswith("training_")]
        held_out = [name for name in columns if name not in training]
        if len(held_out) == 1:
            panels[(*held_out, *training)] = _label(held_out[0])
        else:
            panels |= {name: _label(name) for name in columns}
    return panels


def _means(results: pd.DataFrame, metric: str, **options: Any) -> pd.DataFrame:
    theirs = results.reindex(columns=[f"published_{metric}"]).astype(float)
    means = variant_means(results, metric, **options)
    return means.join(theirs.groupby(results["variant"]).mean(), on="variant")


def _gains(results: pd.DataFrame, first: str, second: str | None, metric: str) -> pd.DataFrame:
    ends = ends_of(open_ends(results), metric)
    own = ends[results["variant"] == first]
    if pd.isna(second):
        return own
    other = results["variant"] == second
    # A seed's gain over a mere bound is not known.
    is_known = not is_bound(open_ends(results[other]), metric).any()
    return own - ends.loc[other, "value"].mean() if is_known else own[:0]


def _draw_seeds(
    axes: Axes,
    places: pd.Series,
    seeds: pd.DataFrame,
    means: pd.DataFrame,
    metric: str,
    rows: bool,
    colour: Mapping[str, Any] = {},
    **how: Any,
) -> None:
    """Where a mean has no interval, its seeds show those of their own games."""
    ends = ends_of(open_ends(seeds), metric)
    lone = seeds["variant"].isin(means.loc[means[f"{metric}_low"].isna(), "variant"]).to_numpy()
    style = {**SEED, **colour}
    draw_estimates(axes, places[lone], ends[lone], style, rows=rows, bar={**_FAINT, **colour})
    marked = draw_estimates(axes, places[~lone], ends[~lone], style, rows=rows, **how)
    axes.update_datalim([(at, at) for at in marked], updatex=rows, updatey=not rows)


def _draw_means(
    axes: Axes,
    places: Any,
    means: pd.DataFrame,
    metric: str,
    rows: bool,
    colour: Mapping[str, Any] = {},
) -> None:
    ours, theirs = ends_of(means, metric), ends_of(means, f"published_{metric}")
    draw_estimates(axes, places, ours, {**MEAN, **colour}, rows=rows, bar={**BAR, **colour})
    draw_estimates(axes, places, theirs, {**PUBLISHED, **colour}, rows=rows)


def _figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def _panels(figure: Figure, count: int, **shared: Any) -> list[Axes]:
    return list(figure.subplots(1, count, **shared, squeeze=False)[0]) if count else []


def _chosen(results: pd.DataFrame, variants: Sequence[str] | None) -> list[str]:
    present = list(results["variant"].unique())
    return present if variants is None else [name for name in variants if name in present]


def _colours(variants: pd.Series) -> dict[str, Any]:
    names = variants.unique()
    palette = sns.color_palette("colorblind" if len(names) <= 10 else "husl", len(names))
    return dict(zip(names, palette, strict=True))


def _labels(metrics: Any, table: pd.DataFrame, *also_needed: str) -> dict[Any, str]:
    columns = {
        panel: [panel] if isinstance(panel, str) else panel
        for panel in ([metrics] if isinstance(metrics, str) else metrics)
    }
    needed = [*(column for panel in columns.values() for column in panel), *also_needed]
    if missing := [column for column in needed if column not in table]:
        raise ChessevalError(f"The table has no column {missing[0]!r}.")
    if isinstance(metrics, Mapping):
        return dict(metrics)
    return {panel: _label(first) for panel, (first, *_) in columns.items()}


def _label(column: str) -> str:
    label = column.replace("_", " ").capitalize()
    return f"{label} (nats)" if column.endswith("log_loss") else label


def _name(axis: Axis, metric: str, label: str) -> None:
    axis.set_label_text(label)
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=is_elo(metric)))
    if is_share(metric):
        axis.set_major_formatter(
            FuncFormatter(lambda x, _: f"{round(100 * x, 6):zg}%".replace("-", "−"))
        )


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)


def _tick_both_signs(axes: Axes) -> None:
    """Or else the smaller side, be it gains or losses, may have no scale."""
    low, high = axes.get_xlim()
    ticks = MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    step, slight = ticks[1] - ticks[0], 0.06 * (high - low)  # A margin alone is slight.
    start, end = min(low, -step * (low < -slight)), max(high, step * (high > slight))
    axes.xaxis.set_major_locator(MultipleLocator(step))
    axes.set_xlim(start - 0.02 * step, end + 0.02 * step)


def _tick_each(axes: Axes, values: list[float]) -> None:
    positive = [value for value in values if value > 0]
    is_even = len({round(high - low, 9) for low, high in pairwise(values)}) == 1 and len(values) > 2
    if positive and positive[-1] > 5 * positive[0] and len(values) <= 8 and not is_even:
        if len(positive) == len(values):
            axes.set_xscale("log")
        else:
            axes.set_xscale("symlog", linthresh=positive[0])
        axes.xaxis.set_minor_locator(NullLocator())
    if len(values) <= 8:
        axes.set_xticks(values, [f"{x:,.4g}" if x < 1e3 else f"{x:,.0f}" for x in values])


def _keys(drawn: Iterable[pd.DataFrame], alpha: float) -> dict[str, dict[str, Any]]:
    """`drawn` are the tables of means. Without a spread between seeds, they have no intervals."""
    if all(means.filter(regex="_low$").isna().all(axis=None) for means in drawn):
        return {"one seed": SEED, "mean": MEAN}
    mean = f"mean, with its {100 * (1 - alpha):g}% interval"
    return {"one seed": SEED, mean: MEAN | {"linestyle": "-"}}


def _published_key(
    table: pd.DataFrame, metrics: Iterable[str], **style: Any
) -> dict[str, dict[str, Any]]:
    theirs = table.reindex(columns=[f"published_{metric}" for metric in metrics])
    return {"published": PUBLISHED | style} if theirs.notna().any(axis=None) else {}
