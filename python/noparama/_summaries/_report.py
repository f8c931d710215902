"""The print-out of a fit, as text and for notebooks."""

import math
import textwrap
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from noparama._summaries._cluster_table import LEVEL

if TYPE_CHECKING:
    from noparama._fit import Fit

_WIDTH = 100
_MOST_CLUSTERS, _MOST_COLUMNS = 20, 9
_SURE = 0.9


class _Report(NamedTuple):
    title: str
    table: list[list[str]]
    """By column, each under its heading."""
    caption: str
    notes: list[tuple[str, str]]


def text(fit: "Fit") -> str:
    report = _report(fit)
    first, *others = ([cell.rjust(max(map(len, c))) for cell in c] for c in report.table)
    blocks = [first]
    for column in others:
        if len(blocks[-1][0]) + 2 + len(column[0]) > _WIDTH:
            blocks.append(first)
        blocks[-1] = [f"{row}  {cell}" for row, cell in zip(blocks[-1], column, strict=True)]
    table = "\n\n".join("\n".join(block) for block in blocks)
    notes = (
        textwrap.fill(f"{topic}: {note}", _WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for topic, note in report.notes
    )
    return "\n".join([report.title, "", table, textwrap.fill(report.caption, _WIDTH), "", *notes])


def html(fit: "Fit") -> str:
    report = _report(fit)

    def row(cells: tuple[str, ...], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    head, *body = zip(*report.table, strict=True)
    notes = "".join(f"<li><b>{topic}:</b> {escape(note)}</li>" for topic, note in report.notes)
    # The classes keep a notebook from reading dollar signs in names as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{report.title}</b></p>'
        f'<table style="white-space: nowrap"><thead>{row(head, "th")}</thead>'
        f"<tbody>{''.join(row(cells, 'td') for cells in body)}</tbody></table>"
        f"<p>{escape(report.caption)}</p><ul>{notes}</ul></div>"
    )


def _report(fit: "Fit") -> _Report:
    summary, shown = fit._summary, min(fit.n_clusters, _MOST_CLUSTERS)
    table = [
        ["cluster", *map(str, range(shown))],
        ["size", *map("{:,}".format, summary.sizes[:shown])],
    ]
    for name, values in list(summary.columns.items())[:_MOST_COLUMNS]:
        table.append([_printable(name), *(_with_interval(*v) for v in values.T[:shown].tolist())])
    more = {
        "more cluster": fit.n_clusters - shown,
        "more column": len(summary.columns) - _MOST_COLUMNS,
    }
    caption = f"In brackets: {LEVEL:.0%} credible intervals."
    if hidden := [_counted(count, what) for what, count in more.items() if count > 0]:
        caption += f" fit.clusters has {' and '.join(hidden)}."
    title = f"{_counted(fit.n_clusters, 'cluster')} in {_counted(len(fit.labels), 'row')}"
    return _Report(title, table, caption, _notes(fit))


def _notes(fit: "Fit") -> list[tuple[str, str]]:
    chains, draws = fit._draws.trace.shape[:2]
    notes = []
    if (groups := int(fit.groups.max()) + 1) != fit.n_clusters:
        meaning = (
            f"the {fit.n_clusters} clusters form {_counted(groups, 'group')}. Clusters that "
            "make up one bump of the density, as a skewed or heavy-tailed group needs, are "
            "joined in fit.groups; fit.labels keeps them apart"
        )
        notes.append(("Groups", meaning))
    notes += [("Certainty", _certainty(fit)), ("Occupied clusters per draw", _counts(fit))]
    notes += [("Left out", f"column {name!r}, {why}") for name, why in fit._job.encoding.left_out]
    if fit._truth is not None:
        scores = "purity {purity:.3f}, Rand {rand:.3f}, adjusted Rand {adjusted_rand:.3f}"
        notes.append(("Scores", scores.format(**fit.scores)))
    model = textwrap.shorten(repr(fit.model), 300, placeholder=" ...)")
    prior = textwrap.shorten(repr(fit.prior), 150, placeholder=" ...)")
    sampling = f"{_counted(chains, 'chain')} of {_counted(draws, 'draw')} in {fit.seconds:,.2f} s"
    notes += [("Model", f"{model} under {prior}"), ("Sampling", f"{sampling}, seed {fit.seed}")]
    if fit.stopped_early:
        notes.append(("Stopped early", "fit.extend(draws) goes on from here"))
    agreement = "the chains agree" if chains > 1 else "the halves of the one chain agree"
    verdict = f"yes, {agreement} on the clustering" if fit.converged else f"NO, {fit._trouble}"
    return [*notes, ("Converged", verdict)]


def _certainty(fit: "Fit") -> str:
    count, most = len(fit.labels), 20_000
    rows = np.random.default_rng(0).choice(count, min(count, most), replace=False)
    chances = fit._matching.probabilities(fit._job.rows[rows])
    share = np.mean(chances[np.arange(len(rows)), fit.labels[rows]] >= _SURE)
    return f"{share:.0%} of the rows are in their cluster with probability {_SURE} or more"


def _counts(fit: "Fit") -> str:
    posterior = fit.n_clusters_posterior
    likeliest = sorted(sorted(posterior, key=posterior.__getitem__)[-6:])
    listed = ", ".join(f"{k} ({posterior[k]:.0%})" for k in likeliest if posterior[k] >= 0.005)
    listed = listed or f"{min(posterior)} to {max(posterior)}"
    if (
        posterior.get(fit.n_clusters, 0)
        < 0.5
        < sum(p for k, p in posterior.items() if k > fit.n_clusters)
    ):
        return f"{listed}. Those beyond the {fit.n_clusters} reported come and go between draws"
    return listed


def _with_interval(estimate: float, lower: float, upper: float) -> str:
    """With as many digits as it takes to show the interval's width to two."""
    width, size = upper - lower, max(abs(estimate), abs(lower), abs(upper))
    if not 0 < width < math.inf:
        form = ".4g"
    else:
        decimals = 1 - math.floor(math.log10(max(width, 1e-12 * size)))
        digits = max(1, decimals + math.floor(math.log10(size)))
        form = f".{max(0, decimals)}f" if 1e-4 < size < 1e10 else f".{digits}e"
    return f"{estimate:{form}} [{lower:{form}}, {upper:{form}}]"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)
