import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def run_example(name, picture):
    runpy.run_path(str(EXAMPLES / name))["main"](str(picture))
    figure = plt.gcf()
    plt.close(figure)
    assert plt.imread(picture).std() > 0.05
    return figure


# The post's truncation is reached in about one sweep of a million, so now and then in some run.
@pytest.mark.filterwarnings("ignore:blocked Gibbs used its last stick in [123] of")
def test_the_blog_post(tmp_path, capsys):
    figure = run_example("blog_post.py", tmp_path / "blog.png")
    rows = [line.split()[1:] for line in capsys.readouterr().out.splitlines()[2:5]]
    truth, *fits = np.array(rows, float).reshape(3, 4, 3).swapaxes(0, 1)
    assert (np.abs(fits - truth) < [0.1, 0.3, 0.25]).all()
    true_density, *densities = (line.get_ydata() for line in figure.axes[0].lines)
    np.testing.assert_allclose(densities, [true_density] * 3, atol=0.04)


def test_the_readme_picture(tmp_path):
    assert len(run_example("readme_picture.py", tmp_path / "fit.png").axes) == 2
