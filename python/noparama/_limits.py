"""The largest inputs that are accepted. docs/reference.md states them."""

ROWS = 500_000_000
COLUMNS = 200_000
CELLS = 4_000_000_000
# Each takes about 30 bytes.
ROWS_OF_ALL_CHAINS = 4_000_000_000
# Each cluster holds several square matrices, and a start makes dozens of clusters.
FULL_COVARIANCE_COLUMNS = 1_024
LEVELS = 10_000
LEVELS_IN_ALL = 1_000_000
# Sums of larger counts would make the log gamma function too coarse.
COUNT = 10**9
# Variances in the data's units must neither overflow nor vanish.
LARGEST, LEAST_SPREAD = 1e125, 1e-125
# In standard deviations: the core multiplies squares of these.
FARTHEST = 1e75
# Of a hyperparameter, once it is in the units of the standardised data.
PROPORTION = 1e30


def check(what: str, found: int, most: int, advice: str = "") -> None:
    if found > most:
        raise ValueError(f"there are {found:,} {what}, and the limit is {most:,}{advice}")


def check_shape(rows: int, columns: int = 1) -> None:
    check("rows", rows, ROWS)
    check("columns", columns, COLUMNS)
    check("cells", rows * columns, CELLS)
