"""Draws the README's picture. Usage: python examples/readme_picture.py docs/images/fit.png"""

import sys

import matplotlib.pyplot as plt

import noparama as nop


def main(path: str = "fit.png") -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
    nop.run(nop.datasets.galaxy(), seed=1).plot(ax=left)
    left.set_title("Galaxy velocities")
    nop.run(nop.datasets.penguins().filter(regex="_mm|_g"), seed=1).plot(ax=right)
    right.set_title("Penguins")
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
