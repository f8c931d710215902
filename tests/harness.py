"""Proves samplers right against formulas that share no code with the package."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
from scipy import integrate, special, stats

import noparama as nop
from noparama._sampling._draws import TRACE_COLUMNS, Bookmark
from noparama._sampling._job import Job
from noparama._sampling._schedule import moves_for
from noparama._settings import Settings
from noparama._table import as_table
from noparama.priors import FiniteMixture, Gamma

# The chance that one test fails a correct sampler.
FALSE_ALARM = 1e-6


@dataclass(frozen=True)
class Raw(nop.samplers.Sampler):
    """A move with settings that users cannot reach, to force a fast path on a few points."""

    settings: Settings

    def _moves(self, conjugate):
        return [self.settings]


LOOKING_AHEAD = Raw(Settings("algorithm3", {"always_ahead": 1}))
REWEIGHING = Raw(Settings("reweigh", {}))


@functools.cache
def partitions(n):
    """Every partition of n items, a row of labels each."""
    rows = [[0]]
    for _ in range(n - 1):
        rows = [[*row, label] for row in rows for label in range(max(row) + 2)]
    return np.array(rows)


@functools.cache
def partition_prior(prior, sizes):
    n, k = sum(sizes), len(sizes)
    if isinstance(prior, FiniteMixture):
        weights = np.array(prior.components or 0.1 * 0.9 ** np.arange(600))
        m = np.arange(1, len(weights) + 1)
        count = weights @ (special.perm(m, k) / special.poch(prior.gamma * m, n)) / weights.sum()
        return count * special.poch(prior.gamma, sizes).prod()
    discount = getattr(prior, "discount", 0)

    def given(alpha):
        count = (alpha + discount * np.arange(1, k)).prod() / special.poch(alpha + 1, n - 1)
        return count * special.poch(1 - discount, np.array(sizes) - 1).prod()

    if not isinstance(prior.alpha, Gamma):
        return given(prior.alpha)
    law = stats.gamma(prior.alpha.shape, scale=1 / prior.alpha.rate)
    return integrate.quad(lambda alpha: given(alpha) * law.pdf(alpha), 0, np.inf)[0]


def joint_weights(n, log_marginal, prior):
    """P(partition, data) for each of partitions(n). `log_marginal` takes a list of items."""
    block = functools.cache(lambda items: log_marginal(list(items)))
    weights = []
    for labels in partitions(n):
        blocks = [tuple(np.flatnonzero(labels == k)) for k in range(labels.max() + 1)]
        sizes = tuple(sorted(map(len, blocks)))
        weights.append(partition_prior(prior, sizes) * np.exp(sum(map(block, blocks))))
    return np.array(weights)


def exact_posterior(n, log_marginal, prior):
    weights = joint_weights(n, log_marginal, prior)
    return weights / weights.sum()


def _together(labels):
    pairs = itertools.combinations(range(labels.shape[-1]), 2)
    return np.stack([labels[..., i] == labels[..., j] for i, j in pairs], axis=-1)


def _code(labels):
    together = _together(labels)
    return together @ (1 << np.arange(together.shape[-1]))


def assert_means(per_chain, expected, largest_error):
    """Independent chains' averages (chains, quantities) agree with `expected`, within an error
    that is estimated from their spread. That error must be small, so a stuck chain cannot pass."""
    chains, count = per_chain.shape
    error = per_chain.std(axis=0, ddof=1) / np.sqrt(chains)
    assert error.max() < largest_error, f"too little mixing to judge: error {error.max():.4f}"
    limit = stats.t.isf(FALSE_ALARM / (2 * count), chains - 1)
    z = np.abs(per_chain.mean(axis=0) - expected) / (error + 1e-9)
    assert z.max() < limit, f"quantity {z.argmax()} is {z.max():.1f} standard errors off"


def assert_matches(drawn, exact):
    """Compares draws (chains, draws, n) with the probabilities of partitions(n): each partition,
    each number of clusters and each pair. Events too rare for a normal error are pooled."""
    every = partitions(drawn.shape[-1])
    order = np.argsort(_code(every))
    index = order[np.searchsorted(_code(every)[order], _code(drawn))]
    shares = np.array([np.bincount(chain, minlength=len(every)) / len(chain) for chain in index])
    counts = every.max(axis=1, keepdims=True) == np.arange(every.shape[1])
    events = np.column_stack([np.eye(len(every)), exact < 0.01, counts, _together(every)])
    chance = exact @ events
    common = (chance >= 0.01) & (chance <= 0.99)
    assert common.sum() >= min(8, len(every)), "the posterior is too sure to test anything"
    assert_means(shares @ events[:, common], chance[common], largest_error=0.008)


def sample(data, model, prior, sampler, *, draws=1000, thin=1, seed=0):
    options = {"chains": 64, "burn": 50 * thin, "init": 1, "threads": 1, "seed": seed}
    return nop.run(data, model, prior=prior, sampler=sampler, draws=draws, thin=thin, **options)


def assert_exact(data, model, log_marginal, prior, sampler, **options):
    fit = sample(data, model, prior, sampler, **options)
    assert_matches(fit.partitions, exact_posterior(len(data), log_marginal, prior))
    return fit


def chinese_restaurant(n, alpha, rng, discount=0.0):
    labels = [0]
    for _ in range(n - 1):
        sizes = np.bincount(labels)
        weights = np.append(sizes - discount, alpha + discount * len(sizes))
        labels.append(rng.choice(len(weights), p=weights / weights.sum()))
    return np.array(labels, np.int32)


def assert_geweke(model, prior, sampler, draw_joint, *, replicates=2000, sweeps=6, seed=0):
    """Geweke's test, with independent replicates. `draw_joint(rng)` draws everything from the
    prior, and returns (data, labels, packed parameters, [alpha, *the family's hyperparameters]).
    Sweeps given the data must leave the law of any function of the state unchanged."""
    rng = np.random.default_rng(seed)
    before, after = [], []
    for replicate in range(replicates):
        data, labels, parameters, hyperparameters = draw_joint(rng)
        table = as_table(data)
        if replicate == 0:
            encoding = model._stated_encoding(table)
            moves = moves_for(sampler, table.rows, encoding.shape, prior)
        job = Job(table, encoding, prior, moves, seed, 1, sweeps - 1, 1)
        start = Bookmark(0, labels, np.ravel(parameters), np.array(hyperparameters, float))
        trace, drawn, _, packed = job.chain(replicate, start).advance(
            0, sweeps, job.burn, 1, 1, 1, 1
        )
        packed = packed.reshape(-1, encoding.shape.parameters)
        before.append(_features(job.rows, labels, np.array(parameters), hyperparameters))
        after.append(_features(job.rows, drawn[0], packed, trace[TRACE_COLUMNS.index("alpha") :]))

    # Ranks tame heavy tails; their squares and products see spread and dependence.
    values = np.array(before + after)
    ranks = stats.rankdata(values.round(9), axis=0) / len(values) - 0.5
    ranks = ranks[:, ranks.std(axis=0) > 0]
    first, second = np.triu_indices(ranks.shape[1])
    functions = np.column_stack([ranks, ranks[:, first] * ranks[:, second]])
    change = functions[replicates:] - functions[:replicates]
    assert (change != 0).mean(axis=0).min() > 0.05, "something that should be learnt never moved"
    assert_means(change, 0, largest_error=0.02)


def _features(rows, labels, parameters, hyperparameters):
    own = parameters[labels[0]]
    residual = abs(np.nan_to_num(rows[0, 0]) - own[0])
    return [labels.max(), np.sum(labels == labels[0]), residual, *own, *hyperparameters]
